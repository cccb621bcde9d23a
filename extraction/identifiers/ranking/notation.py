"""What letters usually stand for in textbooks, by field, the commonest meaning first."""

import re
from collections import defaultdict
from dataclasses import dataclass

from annotation.text.tex import identifier_key

_FIELDS = {
    "mathematics": r"""
        a: coefficient, constant, real number | b: coefficient, constant, real number | c: constant
        d: dimension, distance, degree, metric | e: edge, identity element | f: function | g: function
        h: function, height, step size | i: index, imaginary unit | j: index | k: integer, index
        l: length | \ell: length | m: integer | n: integer, natural number, dimension
        p: prime number, polynomial, point | q: prime number, polynomial | r: radius, rank
        s: arc length, complex number | t: time, parameter | u: function, vector | v: vector, vertex
        w: weight, word | x: variable, real number, point | y: variable, real number
        z: complex number, variable | A: matrix, set, area | B: matrix, set, ball, basis
        C: constant, curve, category | D: domain, diameter | E: edge set, set | F: field, function, functor
        G: group, graph | H: subgroup, Hilbert space | I: identity matrix, interval, ideal
        J: Jacobian matrix | K: field, kernel | L: length, linear operator, language
        M: manifold, matrix, module | N: integer, natural number | P: polynomial, point | Q: matrix
        R: ring, radius, relation | S: set, surface | T: operator, tree | U: open set, unitary matrix
        V: vector space, volume | W: subspace | X: set, topological space | Y: set, topological space
        \alpha: angle, parameter | \beta: angle, parameter | \gamma: curve, angle | \delta: Kronecker delta
        \epsilon: positive number, error | \zeta: Riemann zeta function | \theta: angle
        \kappa: curvature | \lambda: eigenvalue, Lagrange multiplier | \mu: measure | \nu: measure
        \sigma: permutation, singular value | \tau: topology, torsion | \phi: angle, function
        \chi: Euler characteristic, character | \psi: function | \omega: differential form
        \Gamma: gamma function | \Sigma: alphabet | \Omega: domain
    """,
    "statistics": r"""
        f: probability density function | n: sample size | p: probability | r: correlation coefficient
        s: standard deviation, state | t: time | w: weight | E: expected value
        F: cumulative distribution function | H: entropy, hypothesis | L: likelihood function, loss function
        N: sample size, population size | P: probability | X: random variable | Y: random variable
        Z: random variable | \alpha: significance level, shape parameter | \beta: regression coefficient
        \epsilon: error term, noise | \eta: learning rate | \gamma: discount factor | \theta: parameter
        \lambda: rate parameter | \mu: mean, expected value | \nu: degrees of freedom
        \rho: correlation coefficient | \sigma: standard deviation, variance | \Sigma: covariance matrix
        \Phi: cumulative distribution function | \Omega: sample space | \bar{x}: sample mean
    """,
    "physics": r"""
        a: acceleration | c: speed of light, speed of sound, concentration | d: distance, diameter
        e: elementary charge | f: frequency, focal length | g: gravitational acceleration, metric tensor
        h: Planck constant, height | j: current density | k: wavenumber, Boltzmann constant, wave vector
        l: length | m: mass | n: refractive index, number density, quantum number | p: momentum, pressure
        q: charge, electric charge | r: radius, distance, position | s: spin, displacement | t: time
        u: velocity | v: velocity, speed | x: position | z: height, redshift | A: area, amplitude
        B: magnetic field | C: capacitance, heat capacity, concentration | D: diffusion coefficient, diameter
        E: energy, electric field | F: force, free energy | G: gravitational constant, Gibbs free energy
        H: Hamiltonian, enthalpy, magnetic field | I: current, intensity, moment of inertia
        J: current density, angular momentum | K: kinetic energy, equilibrium constant
        L: length, angular momentum, Lagrangian, inductance | M: mass, magnetization
        N: number of particles | P: pressure, power | Q: heat, charge | R: radius, resistance, gas constant
        S: entropy, action | T: temperature, period, kinetic energy | U: internal energy, potential energy
        V: volume, voltage, potential | W: work | Z: partition function, impedance, atomic number
        \alpha: fine-structure constant, polarizability | \beta: inverse temperature
        \gamma: Lorentz factor | \delta: Dirac delta function | \epsilon: permittivity, strain
        \eta: efficiency, viscosity | \theta: angle | \kappa: thermal conductivity | \lambda: wavelength
        \mu: chemical potential, permeability, viscosity, magnetic moment | \nu: frequency
        \rho: density, charge density, density matrix | \sigma: conductivity, cross section, stress
        \tau: torque, proper time, time constant | \phi: phase, potential | \chi: susceptibility
        \psi: wave function | \omega: angular frequency, angular velocity | \Gamma: decay rate
        \Lambda: cosmological constant | \Phi: flux, potential | \Psi: wave function | \Omega: solid angle
    """,
    "economics": r"""
        c: cost, consumption | i: interest rate | p: price | q: quantity | r: interest rate | t: time
        u: utility function | w: wage | C: consumption, cost | D: demand | I: investment | K: capital
        L: labor | P: price | Q: quantity | R: revenue | U: utility | Y: output, income
        \beta: discount factor | \pi: profit, inflation
    """,
}
# These mean the same nearly everywhere.
_CONSTANTS = r"""
    \pi: pi | \hbar: reduced Planck constant | k_B: Boltzmann constant | N_A: Avogadro constant
    \epsilon_0: vacuum permittivity | \mu_0: vacuum permeability | m_e: electron mass | a_0: Bohr radius
    \mu_B: Bohr magneton | \mathbb{R}: real number | \mathbb{C}: complex number | \mathbb{Z}: integer
    \mathbb{N}: natural number | \mathbb{Q}: rational number | \mathbb{E}: expected value
"""
_DRESS = re.compile(
    r"\\(?:math(?:bf|cal|scr|frak|sf|tt)|(?:wide)?(?:hat|tilde)|bar|overline|vec|d+ot|check)|[_^'].*"
)


@dataclass(frozen=True, slots=True)
class Custom:
    """`rank` is the meaning's place, from 0, among those of its letter in its field."""

    wording: str
    field: str
    rank: int


def letter_of(identifier: str) -> str:
    """Without indices, primes, accents and fonts. A blackboard letter is a letter of its own."""
    return _DRESS.sub("", identifier_key(identifier))


def _entries(table: str) -> dict[str, list[str]]:
    entries = (entry.split(":") for entry in re.split(r"[|\n]", table) if entry.strip())
    return {identifier_key(name): wordings.strip().split(", ") for name, wordings in entries}


def _customs() -> dict[str, list[Custom]]:
    customs: dict[str, list[Custom]] = defaultdict(list)
    for field, table in _FIELDS.items():
        for name, wordings in _entries(table).items():
            customs[name] += [Custom(wording, field, rank) for rank, wording in enumerate(wordings)]
    return dict(customs)


CONSTANTS = {name: wording for name, [wording] in _entries(_CONSTANTS).items()}
CUSTOMS = _customs()
VOCABULARIES = {
    field: frozenset(wording for wordings in _entries(table).values() for wording in wordings)
    for field, table in _FIELDS.items()
}


def customs_of(identifier: str) -> list[Custom]:
    return CUSTOMS.get(identifier_key(identifier)) or CUSTOMS.get(letter_of(identifier), [])
