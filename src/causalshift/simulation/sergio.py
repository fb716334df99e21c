"""Single-cell gene expression under knockouts (SERGIO; Dibaeinia and Sinha 2020).

    dx = (P − λx) dt + q (√P dW₁ + √(λx) dW₂)

A master regulator's production P is a basal rate; any other gene's is a sum of Hill functions
of its regulators. Each cell has its own trajectory and basal rates, so rows are independent.
"""

import numpy as np

from causalshift.arrays import Bools, Floats
from causalshift.graphs.dags import causal_order

DECAY = 0.8  # λ
NOISE = 1.0  # q
HILL = 2
STEP, STEPS = 0.05, 100
ACTIVATION = (0.2588, 0.2499)  # Beta law of the chance that a regulator's edges activate


def expression(dag: Bools, knocked_out: Bools, cells: int, rng: np.random.Generator) -> Floats:
    """Levels (contexts, cells, genes). `knocked_out` is [gene, context], and spares context 0."""
    genes, contexts = knocked_out.shape
    activates = rng.random(dag.shape) < rng.beta(*ACTIVATION, size=(genes, 1))
    effects = dag * rng.uniform(1, 5, dag.shape) * np.where(activates, 1, -1)
    # A repressor of strength k gives k·(1 − response): its constant part joins the basal rate.
    basal = rng.uniform(1, 3, (contexts, cells, genes)) * ~dag.any(axis=0)
    basal -= effects.clip(max=0).sum(axis=0)
    alive = ~knocked_out.T[:, None, :]

    # Start from the steady state. Half-responses are those of context 0 everywhere, so that a
    # knockout changes no equation but its target's.
    levels, response, half = np.zeros_like(basal), np.zeros_like(basal), np.ones(genes)
    for gene in causal_order(dag):
        production = basal[..., gene] + response @ effects[:, gene]
        levels[..., gene] = alive[..., gene] * production / DECAY
        half[gene] = levels[0, :, gene].mean()
        response[..., gene] = _hill(levels[..., gene] / half[gene])

    for _ in range(STEPS):
        production, decay = basal + _hill(levels / half) @ effects, DECAY * levels
        # The two independent Wiener terms add up to one, of variance P + λx.
        spread = NOISE * np.sqrt(STEP * (production + decay).clip(min=0))
        levels += STEP * (production - decay) + spread * rng.normal(size=levels.shape)
        levels = alive * levels.clip(min=0)
    return levels


def _hill(relative: Floats) -> Floats:
    power = relative**HILL
    return power / (1 + power)
