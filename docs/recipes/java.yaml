# Java, launched from its source. Its dice and its clock repeat. The options spare the JVM timers and clock reads.
command: java -XX:-UsePerfData -XX:+UseSerialGC -XX:TieredStopAtLevel=1 fixtures/Dice.java
pin: system
timeout: 120
input: [20]
