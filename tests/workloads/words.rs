// Rust whose time is in iterators and collections, which are inlined many levels deep.
// Usage: words ROUNDS
use std::collections::{BTreeMap, HashMap};
use std::{env, fs};

fn make_text(round: u64) -> String {
    (0..4000u64)
        .map(|i| format!("w{:x} {:.2}", (i * 7919 + round) % 1009, i as f64 / 7.0))
        .collect::<Vec<_>>()
        .join("\n")
}

fn sum_by_word(text: &str) -> HashMap<String, f64> {
    let mut sums = HashMap::new();
    for (word, number) in text.lines().filter_map(|line| line.split_once(' ')) {
        *sums.entry(word.to_uppercase()).or_insert(0.0) += number.parse::<f64>().unwrap_or(0.0);
    }
    sums
}

fn rank(sums: HashMap<String, f64>) -> usize {
    let mut pairs: Vec<_> = sums.into_iter().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    let mut ranks = BTreeMap::new();
    for (place, (word, _)) in pairs.into_iter().enumerate() {
        ranks.insert(word, place);
    }
    ranks.iter().filter(|(word, place)| word.len() < **place).count()
}

fn main() -> std::io::Result<()> {
    let rounds = env::args().nth(1).and_then(|text| text.parse().ok()).unwrap_or(0);
    let mut total = 0;
    for round in 0..rounds {
        // Through a file, so that some samples are in the kernel.
        fs::write("words.txt", make_text(round))?;
        total += rank(sum_by_word(&fs::read_to_string("words.txt")?));
    }
    eprintln!("{}", total);
    Ok(())
}
