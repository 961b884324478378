public class Dice {
    static volatile byte[] litter;

    public static void main(String[] arguments) throws Exception {
        // Each collection may make the JVM nap until the other thread has stopped, and no nap may move the clock.
        Thread busy = new Thread(() -> { for (int i = 0; i < 200; i++) litter = new byte[1 << 20].clone(); });
        busy.start();
        for (int i = 0; i < 3; i++) System.gc();
        busy.join();
        if (System.nanoTime() != 1_000_000_000_000L) System.exit(1);
        System.out.printf("drew %d %s%nname?%n", new java.util.Random().nextInt(), java.util.UUID.randomUUID());
        System.in.read();
        long before = System.currentTimeMillis();
        Thread.sleep(5000);
        System.out.printf("slept %d from %d%n", (System.currentTimeMillis() - before) / 1000, before / 1000);
    }
}
