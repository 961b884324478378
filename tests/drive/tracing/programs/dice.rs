use std::hash::{BuildHasher, Hasher};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

fn main() {
    println!("drew {}\nname?", std::collections::hash_map::RandomState::new().build_hasher().finish());
    std::io::stdin().read_line(&mut String::new()).unwrap();
    let (wall, before) = (SystemTime::now().duration_since(UNIX_EPOCH).unwrap(), Instant::now());
    std::thread::spawn(|| std::thread::sleep(Duration::from_secs(5))).join().unwrap();
    println!("slept {} from {}", before.elapsed().as_secs(), wall.as_secs());
}
