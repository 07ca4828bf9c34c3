import numpy as np

from picsift.embedder.tuned.rounding import round_with_feedback

CHANCE = np.random.default_rng(0)
WEIGHT = CHANCE.uniform(-64, 64, (150, 20)).astype(np.float32)


def test_errors_cancel_on_new_inputs_that_go_together_as_the_old_ones_did():
    inputs = CHANCE.standard_normal((2000, 30)) @ CHANCE.standard_normal((30, 150))
    old, new = np.split(inputs, 2)
    rounded = round_with_feedback(WEIGHT, np.triu(old.T @ old), limit=64)
    careful, plain = (np.linalg.norm(new @ (WEIGHT - r)) for r in (rounded, np.rint(WEIGHT)))
    assert careful < 0.7 * plain
    assert np.abs(rounded).max() <= 64 and np.array_equal(rounded, np.rint(rounded))


def test_independent_inputs_give_plain_rounding():
    rounded = round_with_feedback(WEIGHT, np.eye(150), limit=64)
    np.testing.assert_array_equal(rounded, np.rint(WEIGHT))
