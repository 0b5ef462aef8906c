package jtid.cli.compare;

import java.util.List;

/**
 * A table or partition as VACUUM sees it.
 *
 * @param heaps its own, then that of its TOAST table unless that is empty
 */
record Table(List<Target> heaps) {
  String name() {
    return heaps.getFirst().name();
  }

  boolean hasToast() {
    return heaps.size() > 1;
  }

  double bytes() {
    return heaps.stream().mapToDouble(heap -> (double) heap.pages() * heap.pageBytes()).sum();
  }

  List<Target.Index> chosen() {
    return heaps.stream().flatMap(heap -> heap.chosen().stream()).toList();
  }
}
