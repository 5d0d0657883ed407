"""Who judges a pair: a judge's own parts or the multilingual ones; the reader or the members."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from entails.claims.split import Split, WrittenClaim
from entails.core.errors import LanguageError
from entails.pipeline.languages import for_its_language, foreign_part, require_known_letters
from entails.pipeline.planning import Plan, Planner, Run
from entails.pipeline.scoring import Ensemble, ScoredClaim


@dataclass(frozen=True)
class Router:
    name: str
    """The judge's."""
    own: Ensemble
    multilingual: Callable[[], Ensemble] | None = None
    """Opens the parts that take what is not English, unless those are its own."""

    def ensemble(self, *, foreign: bool) -> Ensemble:
        if not (foreign and self.multilingual and (neural := self.own.neural)):
            return self.own
        return self.multilingual().with_neural(lambda p: replace(p, runtime=neural[0].runtime))

    def planner(self, planner: Planner, claims: Sequence[WrittenClaim]) -> Planner:
        """The planner for the pair's languages, and for a reader if they have one."""
        part = foreign_part(planner, claims)
        ensemble = self.ensemble(foreign=bool(part))
        if part:
            encoders = [each.encoder for each in ensemble.neural]
            if not (encoders and all(encoder.multilingual for encoder in encoders)):
                raise LanguageError(
                    f"{part}, and {f'the judge {self.name!r}' if self.name else 'this judge'} "
                    "reads English only. Use the 'multilingual' model, or translate it first."
                )
            # This loads the model, so a failed download is this pair's error and not its batch's.
            require_known_letters(claims, encoders[0].backend.tokenizer)
            planner = for_its_language(planner, claims, part, encoders[0].runtime)
        elif ensemble.reader and ensemble.reader.encoder.multilingual:
            # It reads English as it reads any language.
            planner = for_its_language(planner, claims, None, ensemble.reader.runtime)
        return replace(planner, read=bool(ensemble.reader))

    def plan(self, planner: Planner, split: Split, *, one_text: bool) -> Plan:
        """A reader leaves plain pairs to the members: a lone sentence against ``one_text``."""
        claims, asides = split
        planner = self.planner(planner, claims)
        if not planner.read or planner.question or asides or claims[1:] or claims[0].citations:
            return planner.plan(claims, asides)
        stack_for_documents = self.ensemble(foreign=bool(planner.foreign)).document_combiner
        if one_text:
            plan = replace(planner, read=False).plan(claims, asides)
            [claim] = plan.claims
            if stack_for_documents or not claim.case.selected:
                return plan
            as_written = replace(claim, case=replace(claim.case, hypothesis=claim.written.text))
            return replace(plan, runs=[planner.run([as_written])])
        plan = planner.plan(claims, asides)
        if stack_for_documents:
            return replace(plan, runs=[replace(run, with_members=True) for run in plan.runs])
        return plan

    def score(self, runs: Sequence[Run]) -> list[ScoredClaim]:
        scores = {}
        for foreign in {run.foreign for run in runs}:
            own = [run for run in runs if run.foreign == foreign]
            scores[foreign] = iter(self.ensemble(foreign=foreign).score(own))
        return [next(scores[run.foreign]) for run in runs for _ in run.claims]
