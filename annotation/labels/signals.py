from django.dispatch import Signal

# Sent with `project`, inside the transaction, when curated labels are added, changed or withdrawn.
curation_changed = Signal()
