from . import numbers


def area(width: int, height: int):
    return numbers.checked(width) * numbers.clamped(numbers.checked(height))


def perimeter(width: int, height: int):
    return 2 * (numbers.checked(width) + numbers.checked(height))


def scale(size: int):
    return numbers.clamped(size) * 2
