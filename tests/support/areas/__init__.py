"""Each report's routes by role, and a `fill` that gives them something to show and returns their ids."""

from tests.support.areas import diagnosis, evaluation, glossary, insights, namespaces

AREAS = (evaluation, diagnosis, glossary, insights, namespaces)
