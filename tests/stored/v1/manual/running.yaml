- python: |
    import numpy as np
    import analyzer

    x = np.arange(1000, dtype=np.float32)
    y = np.ones(1000, dtype=np.float32)
    kernel = analyzer.load_kernel("examples/kernels/gfx1201/saxpy.s")
    kernel.launch(grid=(4, 1, 1), block=(256, 1, 1), args=[x, y, np.float32(2), np.uint32(1000)])
    assert y[10] == 21

    np.save("x.npy", x)
- command: analyze run examples/kernels/gfx1201/saxpy.s --grid 4 --block 256 --arg x.npy --arg 'y.npy=f32[1000]'
    --arg 2 --arg u32:1000
  status: 0
  keys: [.instructions, .kernel, .waves, .workgroups, .written]
- command: analyze run examples/kernels/gfx1201/saxpy.s --grid 2 --block 256 --arg x.npy --arg y.npy --arg 2 --arg
    258 --trace 1:0
  status: 0
  keys: [.instructions, .kernel, .waves, .workgroups, .written]
- {command: analyze run examples/kernels/gfx1201/saxpy.s --grid 4 --block 256 --arg x.npy --arg y.npy --arg 2 --arg
    1001, status: 2}
