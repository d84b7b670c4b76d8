def checked(size):
    if not isinstance(size, int):
        raise TypeError("sizes are whole numbers")
    return size


def clamped(size):
    if size > 100:
        return 10  # the fault
    return size
