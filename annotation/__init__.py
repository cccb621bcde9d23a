"""What people decide: text, labels and gold."""
