def make_capsule(
    frame: int,
    data: int,
    device: tuple[int, int],
    code_and_bits: tuple[int, int],
    is_versioned: bool,
    /,
    *shape: int,
) -> object: ...
def describe_image(image: int, /) -> tuple[int, int, tuple[int, ...]]: ...
def make_batch_capsule(
    frame_set: int,
    data: int,
    device: tuple[int, int],
    code_and_bits: tuple[int, int],
    is_versioned: bool,
    /,
    *shape: int,
) -> object: ...
def describe_batch(frame_set: int, /) -> tuple[int, int, tuple[int, ...]]: ...
