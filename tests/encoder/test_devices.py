"""On a device, torch runs the layers. "cpu:0" takes that path where there is no GPU."""

import pytest

import entails

torch = pytest.importorskip("torch")

GPU = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="No GPU"))
SOURCES = [
    "The museum opens at 9 am and closes at 5 pm. Tickets cost $12, and children enter free.",
    "The garden is closed in winter. " * 40,
]
ANSWERS = [
    "Happy to help! It opens at **9 am**, and a ticket is $12. Children don't pay.",
    "- Tickets are $15.\n- The garden is open all year.",
    "Yes.",
]


@pytest.mark.parametrize("device", ["cpu:0", GPU])
def test_a_device_gives_the_graphs_verdicts(device):
    graphs, other = entails.load("small", precision="fp32"), entails.load("small", device=device)
    for answer in ANSWERS:
        expected, found = (
            j.check(answer, SOURCES, question="Is it open?") for j in (graphs, other)
        )
        assert found.label == expected.label
        assert [c.score for c in found.claims] == pytest.approx(
            [c.score for c in expected.claims], abs=0.005
        )
    pair = "A man sold his boat.", "A boat was sold."
    assert other.judge(*pair).score == pytest.approx(graphs.judge(*pair).score, abs=0.005)
