/* Shares a launch's tasks among its work-items, one for each core.
 *
 * Each item has a range of tasks, which it takes in order, so that it can keep
 * what it has staged and fetch what comes next. It then takes from the far end
 * of its neighbours' ranges: a driver deals work-groups out in advance, and a
 * core that is late or slow would keep the others waiting. No item waits for
 * another, and who does a task changes no bit of it. */

#define NEIGHBOURS 8

typedef struct {
  global ClttsTally *tallies; /* zero between launches */
  int count;
  int own;     /* the tasks that this item took from its range */
  int visited; /* the ranges that it found empty */
} Tasks;

INLINE int
first_task (const Tasks *tasks, int item)
{
  return (long) tasks->count * item / (int) get_global_size (0);
}

/* Returns: whether there was one. After the first false, it must not be called again. */
INLINE bool
take_task (Tasks *tasks, int *task)
{
  int items = get_global_size (0);

  for (; tasks->visited < min (items, 1 + NEIGHBOURS); tasks->visited++) {
    int owner = ((int) get_global_id (0) + tasks->visited) % items;
    int first = first_task (tasks, owner), end = first_task (tasks, owner + 1);
    global ClttsTally *tally = tasks->tallies + owner;

    if (atomic_inc (&tally->taken) < end - first) {
      *task = tasks->visited ? end - 1 - atomic_inc (&tally->lent) : first + tasks->own++;
      return true;
    }
  }

  if (atomic_inc (&tasks->tallies->finished) == items - 1) {
    atomic_xchg (&tasks->tallies->finished, 0);
    for (int i = 0; i < items; i++) {
      atomic_xchg (&tasks->tallies[i].taken, 0);
      atomic_xchg (&tasks->tallies[i].lent, 0);
    }
  }
  return false;
}
