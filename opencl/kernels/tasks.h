/* Work stealing among a launch's work-items, of which there is one for each core.
 *
 * Each item has a range of tasks, which it takes in order, so that it can reuse what it has staged
 * and prefetch what comes next. It then steals from the far end of its neighbours' ranges: a driver
 * assigns work-groups in advance, so a late or slow core would keep the others waiting. No item
 * waits for another, and a task's result does not depend on which item runs it. */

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

/* Sets @task to the next task. Returns: false if none is left; do not call it again after that */
INLINE bool
take_task (Tasks *tasks, int *task)
{
  int items = get_global_size (0);

  for (; tasks->visited < min (items, 1 + NEIGHBOURS); tasks->visited++) {
    int owner = ((int) get_global_id (0) + tasks->visited) % items;
    int first = first_task (tasks, owner), end = first_task (tasks, owner + 1);
    global ClttsTally *tally = tasks->tallies + owner;

    if (atomic_inc (&tally->taken) < end - first) {
      *task = tasks->visited ? end - 1 - atomic_inc (&tally->stolen) : first + tasks->own++;
      return true;
    }
  }

  if (atomic_inc (&tasks->tallies->finished) == items - 1) {
    atomic_xchg (&tasks->tallies->finished, 0);
    for (int i = 0; i < items; i++) {
      atomic_xchg (&tasks->tallies[i].taken, 0);
      atomic_xchg (&tasks->tallies[i].stolen, 0);
    }
  }
  return false;
}
