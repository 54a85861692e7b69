/* Writes a CPU convolution task's results, through the epilogue. Sums are
 * [panel][point][unit][2]. */

/* Reads one vector of sums for each of four positions, undoing Winograd's transform if needed. */
INLINE void
read_sums (floatv *y, local const floatv *sums, int pitch, int points)
{
  if (points > 1) {
    transform_back (y, sums, pitch, points);
    return;
  }
#pragma unroll
  for (int j = 0; j < 4; j++)
    y[j] = sums[2 * j];
}

INLINE void
add_operand (floatv *y, global const float *operand, size_t step)
{
#pragma unroll
  for (int j = 0; j < 4; j++)
    y[j] += load (operand + j * step, WIDTH);
}

/* The fast path, which gives the same bits as finish_any(). It needs whole panels, no gate, no row
 * bias, and no operand in a ring buffer. It writes @count groups of four positions that are @step
 * apart. The groups start one position apart, or four apart if @step is 1. */
INLINE void
finish_plainly (const Epilogue *e, local const floatv *sums, int position, int step, int count,
    const Task *task, int points)
{
  int column = task->first_panel * 2 * WIDTH, end = column + task->panels * 2 * WIDTH;
  size_t advance = step == 1 ? 4 : 1;

#pragma nounroll
  for (; column < end; column += 2 * WIDTH, sums += points * task->pitch) {
    global const float *first =
        at (e->first, e->first.channels ? position : e->first.begin) + column;
    global const float *second =
        at (e->second, e->second.channels ? position : e->second.begin) + column;
    global float *y = at (e->y, position) + column;
    local const floatv *from = sums;

#pragma nounroll
    for (int i = 0; i<count; i++, from += points> 1 ? 2 : 8) {
#pragma unroll
      for (int side = 0; side < 2; side++) {
        floatv values[4];

        read_sums (values, from + side, task->pitch, points);
        add_operand (values, e->bias + column + side * WIDTH, 0);
        if (e->first.channels)
          add_operand (values, first + side * WIDTH, step * e->first.stride);
        if (e->second.channels)
          add_operand (values, second + side * WIDTH, step * e->second.stride);
#pragma unroll
        for (int j = 0; j < 4; j++)
          store (values[j] * e->scale, y + side * WIDTH + j * (size_t) (step * e->y.stride), WIDTH);
      }
      first += advance * e->first.stride;
      second += advance * e->second.stride;
      y += advance * e->y.stride;
    }
  }
}

NOINLINE void
finish_any (const Epilogue *e, local const floatv *sums, int position, int step, const Task *task,
    int points)
{
  int whole = e->y.channels / (e->gated ? WIDTH : 2 * WIDTH), end = task->position + task->count;

  for (int panel = task->first_panel; panel < task->first_panel + task->panels;
       panel++, sums += points * task->pitch) {
    floatv a[4], b[4];

    if (points > 1) {
      transform_back (a, sums, task->pitch, points);
      transform_back (b, sums + 1, task->pitch, points);
    }
#pragma nounroll
    for (int j = 0; j < 4 && position + j * step < end; j++) {
      Targets targets = find_targets (e, position + j * step);
      floatv u = points > 1 ? a[j] : sums[2 * j], v = points > 1 ? b[j] : sums[2 * j + 1];

      if (panel < whole)
        finish_panel (e, targets, panel, u, v, true);
      else
        finish_panel (e, targets, panel, u, v, false);
    }
  }
}

NOINLINE void
finish (
    const Epilogue *epilogue, local const floatv *sums, const Task *given, int points, int dilation)
{
  /* Local copies, so that the compiler knows that no store changes them. */
  const Epilogue e = *epilogue;
  const Task task = *given;
  int step = points > 1 ? dilation : 1, units = points > 1 ? 1 : 4; /* for every four positions */
  int end = task.position + task.count;
  int least = max (e.first.channels ? e.first.begin : 0, e.second.channels ? e.second.begin : 0);
  bool is_plain = !e.gated && !e.row_bias.channels &&
      (task.first_panel + task.panels) * 2 * WIDTH <= e.y.channels;

  for (int position = task.position; position < end;) {
    /* Without dilation, one call takes all whole groups of four; with it, 4 * step positions. */
    int count = step == 1 ? (end - position) / 4 : step;

    if (is_plain && position >= least && count > 0 && position + 4 * count <= end) {
      finish_plainly (&e, sums, position, step, count, &task, points);
    } else {
      count = step;
      for (int i = 0; i < count && position + i < end; i++)
        finish_any (epilogue, sums + 2 * i, position + i, step, given, points);
    }
    position += 4 * count;
    sums += 2 * units * count;
  }
}

/* Computes the moments of the task's tile for an instance norm, while it is still in the cache. */
INLINE void
measure_task (Tensor moments, Tensor y, const Task *task, int tile)
{
  int end = min ((task->first_panel + task->panels) * 2 * WIDTH, y.channels);

  for (int column = task->first_panel * 2 * WIDTH; column < end; column += WIDTH)
    measure_span (moments, y, task->position, tile, column);
}
