package syzdiff.prog.random;

import java.util.SplittableRandom;

record SeededDice(SplittableRandom random) implements Dice {
  @Override
  public long nextLong() {
    return random.nextLong();
  }

  @Override
  public double nextDouble() {
    return random.nextDouble();
  }

  @Override
  public int below(int bound) {
    return random.nextInt(bound);
  }

  @Override
  public Dice fork() {
    return new SeededDice(random.split());
  }
}
