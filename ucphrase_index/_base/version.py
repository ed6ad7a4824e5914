"""The version, which the build and `ucphrase_index.__version__` both read."""

VERSION = "0.1.0"
