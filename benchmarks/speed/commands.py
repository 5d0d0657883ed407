"""each command, from the start of its process to its end"""

from collections.abc import Iterator

from speed.inputs import Inputs
from speed.measuring import command
from speed.table import Line


def lines(inputs: Inputs) -> Iterator[Line]:
    [pair], repeats = inputs.pairs(1), min(inputs.scaled(3, 1), 5)
    texts = pair["text"], pair["hypothesis"]

    def check(name: str, row: dict[str, str]) -> tuple[object, ...]:
        answer = inputs.write(f"{name}.md", row["hypothesis"])
        return "check", answer, "--source", inputs.write(f"{name}.txt", row["text"])

    def warm(work: str, *arguments: object) -> Line:
        """The median of three leaves out a first run that finds nothing in memory."""
        return Line(work, command(*arguments, repeats=repeats))

    english, foreign = check("english", *inputs.answers(1)), check("foreign", *inputs.foreign(1))
    yield warm("`--version`", "--version")
    yield warm("`features`", "features", *texts)
    for model in ("classic", "base", "large"):
        yield warm(f"`judge -m {model}`, one pair", "judge", *texts, "-m", model)
    for model in ("base", "large"):
        yield warm(f"`check -m {model}`, one answer", *english, "-m", model)
        cold = command(*english, "-m", model, ENTAILS_CACHE=inputs.scratch / model)
        yield Line("The same from cold, when it builds its graphs", cold)
    yield warm("`check`, an answer that is not English", *foreign, "-m", "large")

    pairs = inputs.write("pairs.jsonl", inputs.pairs(count := inputs.scaled(200, 100)))
    yield Line(f"`evaluate -m base`, {count} pairs", command("evaluate", pairs, "-m", "base"))
    trained = command("train", pairs, "-m", "base", "-o", inputs.scratch / "judge")
    yield Line(f"`train -m base`, {count} pairs", trained)
    log = inputs.write("log.jsonl", inputs.answers(count := inputs.scaled(30)))
    yield Line(f"`audit -m base`, {count} answers", command("audit", log, "-m", "base"))
    if inputs.data and inputs.scale >= 1:
        yield Line("`reproduce`", command("reproduce", inputs.data / "rte"))
