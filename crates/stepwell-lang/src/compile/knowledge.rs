//! Articles.

use crate::{
    Article, Report,
    text::{front_matter, pattern, unix},
    yaml,
};

/// In bytes. The title is indexed and quoted with every passage of its article.
const LONGEST_TITLE: usize = 300;

/// Its title is its first heading, or else the `title` of its front matter, or else its file's name.
pub(super) fn article(id: &str, source: &str) -> Article {
    let matter = front_matter(source);
    let text = unix(&source[matter.as_ref().map_or(0, |(_, rest)| *rest)..]).trim().to_owned();
    let stated = || {
        // Front matter belongs to whatever tool wrote the article, so its faults are not ours to report.
        let unheard = Report::new(id, source);
        yaml::parse_part(&unheard, matter?.0)?.root().get("title")?.as_text().map(str::to_owned)
    };
    let mut title = heading(&text).or_else(stated).unwrap_or_else(|| id.rsplit('/').next().unwrap_or(id).to_owned());
    title.truncate(title.floor_char_boundary(LONGEST_TITLE));
    Article { id: id.to_owned(), title, text }
}

fn heading(text: &str) -> Option<String> {
    let outside_code = text.split("```").step_by(2);
    let mut found = outside_code
        .filter_map(|part| pattern!(r"(?m)^ {0,3}#{1,6}[ \t]+(\S.*?)[ \t#]*$|^(\S.*)\n=+[ \t]*$").captures(part));
    let found = found.next()?;
    Some(found.get(1).or(found.get(2))?.as_str().trim().to_owned())
}
