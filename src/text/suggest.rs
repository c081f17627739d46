//! Finds the name that a misspelt one was meant to be.

/// Comparing costs the product of two lengths, and nobody misspells a name this long.
const MAX_NAME_BYTES: usize = 200;

/// The candidate nearest to `written`, if it is near enough to be worth a "did you mean".
pub fn closest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    if written.len() > MAX_NAME_BYTES {
        return None;
    }
    let folded = written.to_lowercase();
    let length = folded.chars().count();
    let allowed = if length < 2 { 0 } else { (length / 3).max(1) };
    candidates
        .into_iter()
        .filter(|name| *name != written && name.len() <= MAX_NAME_BYTES)
        .map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}
