"""Simulate greenhouse.csv, and draw the README's picture of what causalshift finds in it.

Each row is one tomato plant, on one of four benches:

    sunlight → temperature → moisture → growth → fruit
    watering → moisture
    sunlight → growth

The "heated" bench is 4 °C warmer than its sunlight explains. On the "mulched" bench heat dries
the soil far less. The "shaded" bench gets less sunlight. Nothing else was touched, although
moisture, growth and fruit differ on all three.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import causalshift as cs

HERE = Path(__file__).parent
BENCHES = ("control", "heated", "mulched", "shaded")
PLANTS = 300


def bench(name: str, rng: np.random.Generator) -> pd.DataFrame:
    def noise(scale: float) -> np.ndarray:
        return rng.normal(0, scale, PLANTS)

    sunlight = 12 * rng.beta(*((3, 4) if name == "shaded" else (4, 3)), PLANTS)  # hours a day
    watering = rng.uniform(0.5, 2.5, PLANTS)  # litres a day
    temperature = 15 + 1.1 * sunlight + 4 * (name == "heated") + noise(2)  # °C
    drying = 0.3 if name == "mulched" else 1.3
    moisture = 22 + 30 * np.tanh(watering - 0.4) - drying * (temperature - 15) + noise(2.5)  # %
    growth = 4 + 9 * np.exp(-(((moisture - 42) / 16) ** 2)) + 0.5 * sunlight + noise(0.9)  # cm
    fruit = 100 + 4 * growth**2 + noise(70)  # grams
    variables = {
        "sunlight": sunlight,
        "watering": watering,
        "temperature": temperature,
        "moisture": moisture,
        "growth": growth,
        "fruit": fruit,
    }
    return pd.DataFrame({"bench": name, **variables}).round(2)


def simulate() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.concat([bench(name, rng) for name in BENCHES], ignore_index=True)


if __name__ == "__main__":
    simulate().to_csv(HERE / "greenhouse.csv", index=False)
    result = cs.discover(HERE / "greenhouse.csv", context="bench")
    images = HERE.parent / "docs" / "images"
    result.plot().savefig(images / "greenhouse.png", dpi=140)
    result.plot("moisture").savefig(images / "greenhouse-moisture.png")
