//! Lines from a terminal or a pipe, read one at a time and only when the chat is ready for the next.

use std::{
    io::{self, IsTerminal},
    thread,
};

use anyhow::{Result, anyhow};
use rustyline::{DefaultEditor, ExternalPrinter, error::ReadlineError};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::output;

pub const PROMPT: &str = "you> ";

/// Nothing at the end of the input.
type Read = io::Result<Option<String>>;

pub struct Keyboard {
    ask: UnboundedSender<()>,
    lines: UnboundedReceiver<Read>,
    /// A line has been asked for, so a terminal is showing the prompt.
    waiting: bool,
    /// Prints above a line that is being typed.
    printer: Option<Box<dyn ExternalPrinter>>,
    failure: Option<io::Error>,
}

impl Keyboard {
    pub fn start() -> Result<Self> {
        if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
            return Ok(Self::reading(|| io::stdin().lines().next().transpose(), None));
        }
        let mut editor = DefaultEditor::new()?;
        let printer = editor.create_external_printer().ok().map(|printer| Box::new(printer) as _);
        Ok(Self::reading(move || edit(&mut editor), printer))
    }

    fn reading(mut read: impl FnMut() -> Read + Send + 'static, printer: Option<Box<dyn ExternalPrinter>>) -> Self {
        let ((ask, mut asked), (answer, lines)) = (unbounded_channel(), unbounded_channel());
        thread::spawn(move || while asked.blocking_recv().is_some() && answer.send(read()).is_ok() {});
        Self { ask, lines, waiting: false, printer, failure: None }
    }

    pub fn is_terminal(&self) -> bool {
        self.printer.is_some()
    }

    /// Dropping this future loses no line.
    pub async fn next_line(&mut self) -> Option<String> {
        if !std::mem::replace(&mut self.waiting, true) {
            self.ask.send(()).ok()?;
        }
        let read = self.lines.recv().await?;
        self.waiting = false;
        read.map_err(|error| self.failure = Some(error)).ok()?
    }

    pub fn print(&mut self, text: String) {
        match self.printer.as_mut().filter(|_| self.waiting) {
            Some(printer) => _ = printer.print(text + "\n"),
            None => output::line(text),
        }
    }

    /// Fails if the lines ended because they could not be read.
    pub fn finish(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), |error| Err(anyhow!("The input cannot be read: {error}.")))
    }
}

fn edit(editor: &mut DefaultEditor) -> Read {
    match editor.readline(PROMPT) {
        Ok(line) => {
            _ = editor.add_history_entry(&line);
            Ok(Some(line))
        }
        Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
        Err(error) => Err(io::Error::other(error)),
    }
}
