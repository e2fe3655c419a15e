//! Weka's Attribute-Relation File Format, dense and sparse.

use std::borrow::Cow;

use hashbrown::HashSet;

use crate::error::file::suspicious;
use crate::io::FileErrorKind;
use crate::io::read::label::{self, canonical, excerpt};
use crate::io::read::loader::Loader;
use crate::io::read::text::Text;
use crate::io::read::values::attributes::{Attributes, Declared};
use crate::{Error, Result};

/// Omitted values far outnumber the written ones if they are this many times more.
const OMITTED_FACTOR: u64 = 10;
/// That is an error from this many: at the end of the file, on the way there, and even with `as_is`.
const MANY_OMITTED: [u64; 3] = [1 << 13, 1 << 22, 1 << 26];

/// What the header says of one attribute.
struct Declaration {
    kind: Declared,
    /// A nominal attribute's values.
    values: HashSet<String>,
    /// What a sparse row means by leaving it out: 0, or the first nominal value. Weka reads an
    /// omitted string as the file's first one, a known fault; here it is missing.
    omitted: String,
}

pub(in crate::io::read) fn read(
    mut text: Text<'_>,
    attributes: &mut Attributes<'_>,
    loader: &mut Loader<'_>,
) -> Result<()> {
    let options = loader.options;
    let (names, declarations) = read_header(&mut text)?;
    let mut is_used = vec![true; names.len()];
    for column in &options.skipped_columns {
        is_used[column.find(&names, names.len()).map_err(|kind| kind.at(None))?] = false;
    }
    let used: Vec<usize> = (0..names.len()).filter(|&index| is_used[index]).collect();
    let mut columns = vec![None; names.len()];
    for (index, column) in
        attributes.begin_file(&names, &used, |index| declarations[index].kind, loader.spot(text.line - 1))?
    {
        columns[index] = Some(column);
    }
    // Only these need a look when a sparse row leaves them out.
    let with_default: Vec<usize> =
        used.iter().copied().filter(|&index| !options.means_absent(&declarations[index].omitted)).collect();
    let mut listed_on_line = vec![0; names.len()];
    let (mut written, mut omitted) = (0, 0);
    let [many_at_end, many_so_far, many_as_is] = MANY_OMITTED;

    while let Some((line, rest)) = text.next_line()? {
        let mut tokens = Tokens { rest, line };
        if label::trim(rest).starts_with('%') || !loader.admit_row(tokens.at_end()) {
            continue;
        }
        let mut push = |index: usize, value: Option<&str>| {
            let (Some(column), Some(value)) = (columns[index], value) else { return Ok(()) };
            if value == "NaN" && declarations[index].kind == Declared::Numbers {
                return Ok(());
            }
            let values = &declarations[index].values;
            if !values.is_empty() && !values.contains(value) && !values.contains(&*canonical(value)) {
                let expected = "one of the values that the header declares";
                return Err(FileErrorKind::InvalidValue {
                    column: names[index].clone(),
                    value: excerpt(value),
                    expected,
                }
                .at(line));
            }
            attributes.push(column, value, line)
        };
        if tokens.eat('{') {
            while !tokens.eat('}') {
                let index = tokens
                    .word()?
                    .parse()
                    .ok()
                    .filter(|&index: &usize| listed_on_line.get(index).is_some_and(|&last| last != line));
                let index = index.ok_or_else(|| {
                    tokens.expected("the index, from 0, of an attribute that the row has not yet given")
                })?;
                listed_on_line[index] = line;
                push(index, tokens.value()?.as_deref())?;
                written += 1;
            }
            for &index in with_default.iter().filter(|&&index| listed_on_line[index] != line) {
                push(index, Some(&declarations[index].omitted))?;
                omitted += 1;
            }
            check_omitted(omitted, written, if options.as_is { many_as_is } else { many_so_far }, line)?;
        } else if !tokens.at_end() {
            for index in 0..names.len() {
                if tokens.at_end() {
                    return Err(tokens.expected("a value, or ?, for each attribute"));
                }
                push(index, tokens.value()?.as_deref())?;
            }
            written += names.len() as u64;
        }
        attributes.end_row(tokens.weight()?.into())?;
    }
    check_omitted(omitted, written, if options.as_is { many_as_is } else { many_at_end }, text.line - 1)
}

/// Omitted values are items too. In a sparse file they would swamp the others, and the memory.
fn check_omitted(omitted: u64, written: u64, many: u64, line: u64) -> Result<()> {
    if omitted >= many && omitted / OMITTED_FACTOR > written {
        let finding = format!("the rows write {written} values and leave out {omitted}, which would be items too");
        return Err(suspicious(finding, "name 0, or the attributes' first value, with option `absent`", line));
    }
    Ok(())
}

/// Reads up to and including the `@data` line.
fn read_header(text: &mut Text<'_>) -> Result<(Vec<String>, Vec<Declaration>)> {
    let (mut names, mut declarations) = (Vec::new(), Vec::new());
    while let Some((line, rest)) = text.next_line()? {
        let mut tokens = Tokens { rest, line };
        if tokens.at_end() {
            continue;
        }
        match tokens.word()?.to_ascii_lowercase().as_str() {
            "@relation" => {}
            "@attribute" => {
                names.push(label::checked(&tokens.word()?, line)?.into_owned());
                declarations.push(read_type(&mut tokens)?);
            }
            "@data" if tokens.at_end() && !names.is_empty() => return Ok((names, declarations)),
            _ => return Err(tokens.expected("@relation, @attribute, or, after those and on a line of its own, @data")),
        }
    }
    if names.is_empty() {
        Ok((names, declarations))
    } else {
        Err(FileErrorKind::Syntax { expected: "a @data line" }.at(text.line))
    }
}

fn read_type(tokens: &mut Tokens<'_>) -> Result<Declaration> {
    let mut declaration = Declaration { kind: Declared::Categories, values: HashSet::new(), omitted: String::new() };
    if tokens.eat('{') {
        while !tokens.eat('}') {
            let value = canonical(&tokens.word()?).into_owned();
            if declaration.values.is_empty() {
                declaration.omitted.clone_from(&value);
            }
            declaration.values.insert(value);
        }
        return Ok(declaration);
    }
    match tokens.word()?.to_ascii_lowercase().as_str() {
        "numeric" | "real" | "integer" => {
            Ok(Declaration { kind: Declared::Numbers, omitted: "0".into(), ..declaration })
        }
        "string" | "date" => Ok(declaration),
        _ => Err(tokens
            .expected("the type numeric, real, integer, string, date or {values}; a name with spaces needs quotes")),
    }
}

/// The rest of a line. As in Weka, a comma is the same as a blank.
struct Tokens<'a> {
    rest: &'a str,
    line: u64,
}

impl<'a> Tokens<'a> {
    fn expected(&self, expected: &'static str) -> Error {
        FileErrorKind::Syntax { expected }.at(self.line)
    }

    /// The text from the next token on.
    #[inline]
    fn ahead(&self) -> &'a str {
        &self.rest[self.rest.bytes().take_while(|&byte| byte <= b' ' || byte == b',').count()..]
    }

    #[inline]
    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.ahead();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// Whether nothing but a comment is left.
    fn at_end(&self) -> bool {
        self.ahead().bytes().next().is_none_or(|byte| byte == b'%')
    }

    /// A value; `None` for the missing one, which is a `?` without quotes.
    #[inline]
    fn value(&mut self) -> Result<Option<Cow<'a, str>>> {
        let is_bare = self.ahead().starts_with('?');
        Ok(Some(self.word()?).filter(|word| !is_bare || word != "?"))
    }

    /// A run of ordinary characters, or a text in either kind of quotes with backslash escapes.
    #[inline]
    fn word(&mut self) -> Result<Cow<'a, str>> {
        if let Some(quote) = ['\'', '"'].into_iter().find(|&quote| self.eat(quote)) {
            return self.quoted(quote).map(Cow::Owned);
        }
        let len = self.rest.bytes().position(|byte| byte <= b' ' || b",{}%".contains(&byte)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(len);
        self.rest = rest;
        if word.is_empty() { Err(self.expected("a name or a value")) } else { Ok(word.into()) }
    }

    fn quoted(&mut self, quote: char) -> Result<String> {
        let (mut word, mut letters) = (String::new(), self.rest.chars());
        while let Some(letter) = letters.next() {
            match letter {
                '\\' => word.extend(unescape(&mut letters)),
                _ if letter == quote => {
                    self.rest = letters.as_str();
                    return Ok(word);
                }
                _ => word.push(letter),
            }
        }
        Err(FileErrorKind::UnclosedQuote.at(self.line))
    }

    /// The instance weight that may end a row, as in `a, b, {5}`.
    fn weight(&mut self) -> Result<u32> {
        let mut weight = 1.0_f64;
        if self.eat('{') {
            weight = self.word()?.parse().ok().filter(|_| self.eat('}')).unwrap_or(f64::NAN);
        }
        if !self.at_end() {
            return Err(self.expected("the end of the row after the last attribute; a value with spaces needs quotes"));
        }
        if f64::from(weight as u32) == weight {
            Ok(weight as u32)
        } else {
            Err(self.expected("a whole number as the row's weight"))
        }
    }
}

/// The character that the text after a backslash stands for, by the rules of Java's `StreamTokenizer`.
fn unescape(letters: &mut std::str::Chars<'_>) -> Option<char> {
    let text = letters.as_str();
    let most_digits = if text.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
    let digits = text.bytes().take(most_digits).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
    if let Ok(code) = u8::from_str_radix(&text[..digits], 8) {
        *letters = text[digits..].chars();
        return Some(code.into());
    }
    letters.next().map(|letter| "abtnvfr".find(letter).map_or(letter, |index| char::from(7 + index as u8)))
}
