public class Dice {
    public static void main(String[] arguments) throws Exception {
        System.out.printf("drew %d %s%nname?%n", new java.util.Random().nextInt(), java.util.UUID.randomUUID());
        System.in.read();
        long before = System.currentTimeMillis();
        Thread.sleep(100_000);
        System.out.printf("slept %d from %d%n", (System.currentTimeMillis() - before) / 1000, before / 1000);
    }
}
