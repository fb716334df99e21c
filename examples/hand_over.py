"""Hand a discovered graph to DoWhy and to pgmpy, and ask each for the effect of price on sales.

Needs `pip install dowhy pgmpy`. Demand drives both price and sales, so a plain regression of sales
on price is far from the true effect, which is -2.
"""

import numpy as np
import pandas as pd
from dowhy import CausalModel
from pgmpy.models import LinearGaussianBayesianNetwork

import causalshift as cs

rng = np.random.default_rng(0)


def market(season=0.0, surcharge=0.0, rows=1000):
    demand = rng.normal(10 + season, 1, rows)
    price = 0.8 * demand + surcharge + rng.normal(0, 0.5, rows)
    sales = 3 * demand - 2 * price + rng.normal(0, 0.5, rows)
    return pd.DataFrame({"demand": demand, "price": price, "sales": sales})


data = {"usual": market(), "holidays": market(season=1), "new tax": market(surcharge=0.7)}
result = cs.discover(data)
print(result, end="\n\n")

# Both libraries assume one mechanism for each variable, so give them the rows of one context.
usual = data["usual"]
print(f"plain regression: {np.polyfit(usual['price'], usual['sales'], 1)[0]:+.2f}")

model = CausalModel(usual, treatment="price", outcome="sales", graph=result.graph)
estimate = model.estimate_effect(model.identify_effect(), "backdoor.linear_regression")
print(f"DoWhy:            {estimate.value:+.2f}")

network = LinearGaussianBayesianNetwork(list(result.graph.edges)).fit(usual)
sales = network.get_cpds("sales")
print(f"pgmpy:            {sales.beta[1 + sales.evidence.index('price')]:+.2f}")
