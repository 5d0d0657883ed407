"""What an evaluation comes to, in sentences, and what its terms mean."""

from typing import TYPE_CHECKING

from entails.core.labels import Label
from entails.report.wording import counted, share

if TYPE_CHECKING:
    from entails.evaluation.metrics import Comparison, ModelScores

DEFINITIONS = {
    "Label": "What your file says of a pair: supported or not. It is taken to be right.",
    "Score": "The model's estimate, from 0 to 1, of the chance that the pair is supported.",
    "Threshold": "A pair passes if its score reaches this. Set it with --threshold.",
    "False alarms": "The share of the supported pairs that the model fails.",
    "Misses": "The share of the unsupported pairs that the model passes.",
    "Accuracy": "The share of all pairs on which the model agrees with the label.",
    "95% interval": "The range in which accuracy on more data of this kind is likely to lie.",
    "Balanced": "Accuracy as it would be if half of the pairs were supported. Guessing gets 50.",
    "Precision": "Of what the model flags, the share that the labels flag too.",
    "Recall": "Of what the labels flag, the share that the model flags too.",
    "F1": "Precision and recall in one figure, which is high only if both are. "
    "Beside accuracy, it is of finding the supported pairs.",
    "ROC AUC": "How often a supported pair scores above an unsupported one, whatever the "
    "threshold. Guessing gets 50.",
    "Avg precision": "Precision in finding the supported pairs, averaged over thresholds.",
    "Calibration error": "The mean gap between scores and the share of pairs that really are "
    "supported at those scores. 0 is best.",
    "Three-way accuracy": "Accuracy when contradicted and unsupported must be told apart too.",
    "Signature": "The line that starts with model: under a table. Two sets of figures are "
    "comparable if their data and thresholds are the same there.",
}
COMPARISON_DEFINITIONS = {
    "p": "The chance of a gap this large if the two models were equally accurate.",
    "Kappa": "How far two models agree: 0 is as often as by chance, and 1 is always.",
    "Oracle": "The share of pairs that at least one of the models gets right.",
}
_BEYOND_CHANCE = 0.05


def headline(model: "ModelScores") -> str:
    pairs = counted(model.pairs, "pair")
    return f"{model.model} agrees with the labels on {share(model.accuracy)} of {pairs}"


def detail(model: "ModelScores") -> str:
    point, (low, high) = model.at_threshold, model.accuracy_interval
    supported = sum(model.confusion[Label.ENTAILMENT].values()) / model.pairs
    guess = max(supported, 1 - supported)
    errors = []
    if point.false_alarms is not None:
        errors.append(f"fails {share(point.false_alarms)} of the supported pairs (false alarms)")
    if point.misses is not None:
        errors.append(f"passes {share(point.misses)} of the unsupported pairs (misses)")
    text = (
        f"At the threshold {point.threshold:g}, it {' and '.join(errors)}. "
        f"On more data like this, expect an accuracy of {share(low)} to {share(high)}."
    )
    if low <= guess < 1:
        text += f" That is no clear gain on always giving the commoner label ({share(guess)})."
    return text


def comparison(pair: "Comparison") -> str:
    if not pair.difference:
        return f"{pair.first} and {pair.second} are equally accurate here."
    ahead, behind = (pair.first, pair.second)[:: 1 if pair.difference > 0 else -1]
    cause = "is beyond chance" if pair.p_value < _BEYOND_CHANCE else "could be chance"
    return f"{ahead} is {100 * abs(pair.difference):.1f} points ahead of {behind}, which {cause}."
