from defreview.jobs.child import ComputationRefused


def compute_here(monkeypatch, *modules):
    """For tests of dozens of tiny computations, where starting each child would take all the time."""

    def here(compute, report, refusals=()):
        try:
            return compute(progress=report)
        except refusals as error:
            raise ComputationRefused(str(error)) from error

    for module in modules:
        monkeypatch.setattr(module, "in_child", here)
