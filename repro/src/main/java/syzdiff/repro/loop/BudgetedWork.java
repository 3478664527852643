package syzdiff.repro.loop;

import syzdiff.repro.lab.Bench;

/** Stops work on one of base's own bugs when the agenda has no more time for it. */
record BudgetedWork(Agenda agenda, boolean hang) implements Bench.Control {
  @Override
  public boolean isCancelled() {
    return agenda.isOutOfTime();
  }

  @Override
  public boolean expectsHang() {
    return hang;
  }

  @Override
  public boolean isHurried() {
    return agenda.isEnding();
  }
}
