// Conway's Game of Life, with fading trails. Hold the right mouse button to sow cells.
#include <kernelscope/kernel.cuh>

struct Params {          // [reset]
  int cell_size = 6;     // [1, 32] In pixels
  int pace = 3;          // [1, 60] [log] Frames for each generation
  float density = 0.3f;  // [0, 1] The share of cells that start alive
  int seed = 1;          // [1, 100]
};

// From 0 up to 1, and the same for the same arguments.
__device__ float noise(unsigned x, unsigned y, unsigned seed) {
  unsigned bits = x * 0x9e3779b1U + y * 0x85ebca77U + seed * 0xc2b2ae3dU;
  bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
  bits = (bits ^ (bits >> 13)) * 0x297a2d39U;
  return (bits >> 8) * 0x1p-24f;
}

// The picture is the state: a cell is alive where its first pixel was fully red.
// The board wraps round at its edges.
__device__ bool was_alive(const ks::Pixel& p, int column, int row, int cell_size) {
  const int columns = (p.width + cell_size - 1) / cell_size;
  const int rows = (p.height + cell_size - 1) / cell_size;
  const int x = (column + columns) % columns * cell_size;
  const int y = (row + rows) % rows * cell_size;
  return p.previous(x, y).x == 1.0f;
}

__device__ bool lives_on(const ks::Pixel& p, int column, int row, int cell_size) {
  int neighbors = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if (dx != 0 || dy != 0) neighbors += was_alive(p, column + dx, row + dy, cell_size);
    }
  }
  return neighbors == 3 || (neighbors == 2 && was_alive(p, column, row, cell_size));
}

__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float4 living = {1.0f, 0.93f, 0.72f, 1.0f};
  const float4 night = {0.02f, 0.025f, 0.06f, 1.0f};
  const float4 fading = {0.45f, 0.72f, 0.9f, 0.0f};  // red goes first, and blue lingers

  const int size = max(params.cell_size, 1);
  const bool on_grid_line = size > 3 && (p.x % size == size - 1 || p.y % size == size - 1);
  if (on_grid_line) return night;

  const int column = p.x / size;
  const int row = p.y / size;
  const bool sown = noise(column, row, params.seed + p.frame * 101) < params.density;
  if (p.frame == 0) return sown ? living : night;

  const float2 corner = make_float2(column * size, row * size);
  if (sown && p.mouse_down && ks::length(corner - p.mouse) < 5.0f * size) return living;

  const float4 before = p.previous(p.x, p.y);
  if (p.frame % max(params.pace, 1) != 0) return before;
  if (lives_on(p, column, row, size)) return living;
  const float4 trail = (before - night) * fading;
  return night + trail * (before.x == 1.0f ? 0.7f : 1.0f);
}
