# The measuring side, tested without a GPU.
