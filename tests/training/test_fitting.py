import numpy as np
from conftest import made_up_rows

import entails
from entails.core.pairs import as_pair
from entails.ensemble.stack import Stack
from entails.members.protocol import Targets
from entails.training.dataset import Dataset
from entails.training.fitting import Recipe, fit

FILLER = "\n\n".join(f"Rain fell on day {n} of the voyage." for n in range(30))


def test_long_sources_get_a_combiner_with_its_own_targets():
    rows = made_up_rows(40)
    rows += [row | {"text": f"{row['text']}\n\n{FILLER}\n\n{row['text']} Again."} for row in rows]
    data = Dataset.of(map(as_pair, rows), 3)
    member = entails.FunctionMember("copy", lambda text, claim: float(claim[:-1] in text))
    stack, usual = Stack(("copy",), ()), data.targets()
    reversed_ = Targets(np.where(usual.entailed, 3, 0), usual.weights)
    judge = fit(Recipe([member], stack, stack), data, document_targets=reversed_).judge
    said = np.array([verdict.entailed for verdict in judge.judge_many(rows)])
    assert 0 < data.selected.sum() < len(rows)
    assert (said == usual.entailed).tolist() == (~data.selected).tolist()


def test_a_stack_tells_contradiction_only_by_what_it_may_see():
    rows = [("A box.", "A box.", "entailment"), ("A box.", "A hat.", "neutral")] * 6
    rows += [("A box.", "No box.", "contradiction")] * 6
    members = [
        entails.FunctionMember("same", lambda text, claim: float(text == claim)),
        entails.FunctionMember("denial", lambda _, claim: float(claim.startswith("No"))),
    ]
    data = Dataset.of(map(as_pair, rows), 2)

    def gap(sees):
        stack = Stack(("same", "denial"), (), contradiction_sees=sees)
        denied, other = fit(Recipe(members, stack), data).judge.judge_many([rows[-1], rows[1]])
        return denied.probabilities["contradiction"] - other.probabilities["contradiction"]

    assert gap(None) > 0.5 > 0.05 > abs(gap(("same",)))
