from django.dispatch import Signal

# Sent with `project`, inside the transaction, when the gold changes.
gold_changed = Signal()
