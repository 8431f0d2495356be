"""Where a module's sections and a wave's other memories lie, as the tool loads them."""

SECTION_ALIGNMENT = 4096
# Symbols of other files get this address, where nothing can be run or read.
EXTERNAL_ADDRESS = 0x7000_0000
# `s_nop 0`, with which the assembler pads code.
NOP_WORD = (0xBF800000).to_bytes(4, "little")

# Flat addresses with these upper halves are in LDS and in scratch. They lie above all 48-bit addresses.
SHARED_BASE = 0x1_0000 << 32
PRIVATE_BASE = 0x2_0000 << 32
APERTURE_BYTES = 1 << 32
# CDNA5 gives each lane's scratch memory its own flat addresses, with the lane's number from this bit up.
LANE_SCRATCH_BASE = 1 << 58
SCRATCH_LANE_BIT = 52

# The base in scratch memory's descriptor, once a kernel has added its wave's offset. No buffer lies there.
PRIVATE_BUFFER = 0x7F00_0100_0000
WAVE_OFFSET = 0x100_0000
