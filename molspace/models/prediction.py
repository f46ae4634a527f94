"""What a model believes about some molecules, and the scale on which it believes it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from molspace.arrays import Array


@dataclass(frozen=True)
class Scale:
    """A monotonic map from values to the model's scale: standardise, Yeo-Johnson, standardise."""

    centre: float = 0.0
    spread: float = 1.0
    power: float = 1.0
    shift: float = 0.0
    stretch: float = 1.0

    @classmethod
    def standardising(cls, values: Array, power: float = 1.0) -> "Scale":
        if not len(values):
            return cls()
        centre = float(np.median(values))
        varies = np.ptp(values) > 1e-12 * abs(centre)
        # Equal values say nothing about their spread, so a tenth of their size stands in.
        first = cls(centre, float(values.std()) if varies else 0.1 * abs(centre) or 1.0, power)
        warped = first.forward(values)
        return replace(
            first, shift=float(warped.mean()), stretch=float(warped.std()) if varies else 1
        )

    @classmethod
    def logarithmic(cls, values: Array) -> "Scale":
        """A logarithm for these positive values, which turns linear far below them and at zero."""
        first = cls(0.0, float(values.min()) / 100, 0.0)
        warped = first.forward(values)
        return replace(first, shift=float(warped.mean()), stretch=float(warped.std()))

    def _exponents(self, signed: Array) -> Array:
        return np.where(signed >= 0, self.power, 2 - self.power)

    def forward(self, values: Array | float) -> Array:
        u = (np.asarray(values) - self.centre) / self.spread
        if self.power != 1:
            u = np.sign(u) * special.boxcox1p(np.abs(u), self._exponents(u))
        return np.asarray((u - self.shift) / self.stretch)

    def inverse(self, scaled: Array | float) -> Array:
        u = np.asarray(scaled) * self.stretch + self.shift
        if self.power != 1:
            u = np.sign(u) * special.inv_boxcox1p(np.abs(u).clip(max=100), self._exponents(u))
        return np.asarray(u * self.spread + self.centre)

    def slope(self, values: Array) -> Array:
        u = (values - self.centre) / self.spread
        return np.asarray((1 + np.abs(u)) ** (self._exponents(u) - 1) / self.spread / self.stretch)


@dataclass(frozen=True, eq=False)
class Prediction:
    """The function's `centre` and `latent_sd` on the model's scale; a measurement adds noise."""

    centre: Array
    latent_sd: Array
    noise_sd: Array | float
    scale: Scale
    freedom: float = 1e9

    def __getitem__(self, positions: Array) -> "Prediction":
        noise = self.noise_sd[positions] if isinstance(self.noise_sd, np.ndarray) else self.noise_sd
        return replace(
            self, centre=self.centre[positions], latent_sd=self.latent_sd[positions], noise_sd=noise
        )

    @property
    def measurement_sd(self) -> Array:
        return np.asarray(np.hypot(self.latent_sd, self.noise_sd).clip(1e-12))

    @property
    def values(self) -> Array:
        """The median, which is the mean too unless the scale is warped."""
        return self.scale.inverse(self.centre)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """Of a new measurement."""
        reach = special.stdtrit(self.freedom, 0.5 + level / 2) * self.measurement_sd
        return self.scale.inverse(self.centre - reach), self.scale.inverse(self.centre + reach)

    def deviations(self, values: Array) -> Array:
        """How many standard deviations each measured value lies from its prediction."""
        return np.asarray((self.scale.forward(values) - self.centre) / self.measurement_sd)

    def quantiles_of(self, values: Array) -> Array:
        return np.asarray(special.stdtr(self.freedom, self.deviations(values)))

    def log_density(self, values: Array) -> Array:
        from scipy.stats import t

        stretch = np.log(self.scale.slope(values) / self.measurement_sd)
        return np.asarray(t.logpdf(self.deviations(values), self.freedom) + stretch)


def left_out(precision: Array, targets: Array, groups: Array | None = None) -> tuple[Array, Array]:
    """Each target's mean and variance given all those outside its group, in closed form."""
    solved, variances = precision @ targets, 1 / precision.diagonal()
    means = targets - solved * variances
    for group in np.flatnonzero(np.bincount(groups) > 1) if groups is not None else ():
        members = np.flatnonzero(groups == group)
        covariance = np.linalg.inv(precision[np.ix_(members, members)])
        means[members] = targets[members] - covariance @ solved[members]
        variances[members] = covariance.diagonal()
    return means, variances
