def make_capsule(
    frame: int,
    data: int,
    device: tuple[int, int],
    code_and_bits: tuple[int, int],
    is_versioned: bool,
    /,
    *shape: int,
) -> object: ...
