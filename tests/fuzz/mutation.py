"""Changes to a valid input that mostly keep its tokens whole, so that they get past the scanner."""

import re

_TOKEN = re.compile(rb"[A-Za-z_]\w*|[0-9][\w.]*|\s+|.", re.DOTALL)
NUMBERS = [
    b"%d" % n for n in (0, 1, -1, 2, 7, 31, 32, 33, 64, 65, 255, 256, 4096, 2**31, 2**32, 2**63, 2**64)
]
NUMBERS += [b"9" * 5000, b"9" * 350, b"1e999", b"1.5", b"0x", b"09", "²".encode(), "٣".encode()]
ODDITIES = [b"\0", b"\xff", b"\r", b"\t", b"\n", b'"', b"\\", b"(", b"{", b"[", b",", b"-", b"*"]
ODDITIES += [character.encode() for character in "\ufeff\u00a0\u2028\u0130é"]


def mutate(data, others, random):
    """`others` are more valid inputs, to borrow from."""
    if b"\0\0" in data:
        return _mutate_fields(data, random)
    tokens = _TOKEN.findall(data) or [b""]
    donor = _TOKEN.findall(random.choice(others)) or [b""]
    for _ in range(random.choice((1, 1, 1, 2, 3))):
        at, start = random.randrange(len(tokens) or 1), random.randrange(len(donor))
        length = random.choice((1, 1, 2, 3, 5, 12))
        match random.randrange(12):
            case 0:
                del tokens[at : at + length]
            case 1:
                tokens[at:at] = donor[start : start + length]
            case 2:
                tokens[at : at + length] = donor[start : start + random.randint(1, 12)]
            case 3:
                tokens[at:at] = tokens[at : at + length] * random.choice((1, 1, 2, 30, 1200))
            case 4:
                tokens.insert(at, random.choice(ODDITIES))
            case 5 | 6:
                _replace_one(tokens, NUMBERS, lambda token: token[:1].isdigit(), random)
            case 7 | 8:
                _replace_one(tokens, donor, lambda token: token[:1].isalpha(), random)
            case 9:
                _replace_one(tokens, donor, lambda token: token[:1] in b"+-*/%<>&|^~!=", random)
            case _:
                lines = b"".join(tokens).split(b"\n")
                at = random.randrange(len(lines))
                lines[at : at + random.randrange(2)] = random.choices(
                    b"".join(donor).split(b"\n"), k=random.randrange(2)
                )
                tokens = _TOKEN.findall(b"\n".join(lines))
    return b"".join(tokens)


def _replace_one(tokens, donor, is_of_kind, random):
    places = [at for at, token in enumerate(tokens) if is_of_kind(token)]
    if places and (choices := list(filter(is_of_kind, donor))):
        tokens[random.choice(places)] = random.choice(choices)


def _mutate_fields(data, random):
    changed = bytearray(data)
    for _ in range(random.choice((1, 1, 2, 4))):
        width = random.choice((1, 1, 2, 4, 8))
        at = random.randrange(len(data)) // width * width
        old = int.from_bytes(data[at : at + width], "little")
        value = random.choice((0, 1, -1, old + 1, old - 1, old * 2, 2 ** random.randrange(64), old ^ 0x40))
        changed[at : at + width] = (value % 256**width).to_bytes(width, "little")
    return bytes(changed[: random.randrange(len(data))] if random.random() < 0.05 else changed)
