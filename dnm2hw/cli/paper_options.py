"""The papers' settings, as options that `train`, `build` and `compare` share."""

import click

from dnm2hw.cli.option_groups import Decorator, option_group
from dnm2hw.optim import MECHANISMS, OPTIMIZERS

_SHARED = (
    click.option("--without", type=click.Choice(MECHANISMS), multiple=True, help="Switch off a mechanism of fg-ade."),
    click.option(
        "--loss",
        type=click.Choice(["squared-error", "accuracy"]),
        default="squared-error",
        help="What --fitness neuron measures.",
    ),
    click.option("--dendrites", default=10, help="Of each neuron that the optimizer evolves."),
    click.option("--population", default=50, help="The optimizer's individuals."),
    click.option("--evaluations", default=15_000, help="The optimizer's budget for each neuron."),
    click.option("--steepness", default=5.0, help="Of the sigmoids, under --fitness neuron."),
    click.option("--soma-threshold", default=0.5, help="Where the neuron fires, under --fitness neuron."),
    click.option(
        "--resample",
        type=click.Choice(["none", "smote", "undersample"]),
        default="none",
        help="Balance the classes of the training rows.",
    ),
)


def neuron_options(*, fitness: str) -> Decorator:
    """All but the choice of optimizer, of which `compare` takes several. `fitness` is the default one."""
    choice = click.option(
        "--fitness",
        type=click.Choice(["circuit", "neuron"]),
        default=fitness,
        help="Score each individual as the gates that it prunes to, or as the papers' sigmoid neuron.",
    )
    return option_group(choice, *_SHARED)


paper_options = option_group(
    click.option("--optimizer", default="rde", metavar="NAME", help=f"One of {', '.join(OPTIMIZERS)}."),
    neuron_options(fitness="circuit"),
)
