import java.util.Scanner;

public class Greeter {
    public static void main(String[] arguments) throws InterruptedException {
        Scanner in = new Scanner(System.in);
        while (true) {
            System.out.print("name? ");
            String name = in.nextLine();
            if (name.equals("bye")) return;
            Thread.sleep(30);
            System.out.println("hello " + name);
        }
    }
}
