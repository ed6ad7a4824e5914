"""The public classes and functions, which `ucphrase_index` exports."""
