//! Labels as they appear in pictures.

/// A label for a picture: on one line, without characters that XML cannot hold, and cut to `max_len`.
pub(crate) fn caption(label: &str, max_len: usize) -> String {
    let printable =
        |letter: char| if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') { ' ' } else { letter };
    let mut caption: String = label.chars().take(max_len).map(printable).collect();
    caption.extend(label.chars().nth(max_len).map(|_| '…'));
    caption
}
