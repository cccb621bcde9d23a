from django.dispatch import Signal

# Sent with `document`, inside the transaction, when it appears, changes state or has its sentences changed.
document_changed = Signal()
