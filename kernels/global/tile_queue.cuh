// Hands out the tiles of an array in order, to blocks or warps that stay on the GPU.
//
// With a fixed share each, fast SMs run ahead of slow ones, and finish early. Taking tiles from a
// queue keeps all SMs busy to the end, and in one narrow window of the array.
#pragma once

// With n takers, each starts with the tile of its own number, and draws one ticket for every tile
// that it works on. Its next tile is n + the ticket, if there are so many. To use the ticket is to
// wait for it, so do that after the tile's loads. The counter starts at 0, and wraps back to 0.
__device__ inline unsigned draw_ticket(unsigned *counter, unsigned tiles) {
    return atomicInc(counter, tiles - 1);
}
