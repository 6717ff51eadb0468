//! Attacks generated projects on every core: `million [CONVERSATIONS] [SEED]`. A failure's project and trace go to
//! standard error, as JSON.

use std::{error::Error, process::ExitCode, time::Instant};

use stepwell_hostile::{Options, attack_generated};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let number = |place, default| std::env::args().nth(place).map_or(Ok(default), |it| it.parse());
    let (options, began) = (Options { conversations: number(1, 1_000_000)?, seed: number(2, 1)? }, Instant::now());
    let report = attack_generated(options, <_>::default());
    for failure in &report.failures {
        eprintln!("{}", serde_json::to_string(failure)?);
    }
    println!("{report}\n{} projects in {:.1?}", report.projects, began.elapsed());
    Ok(if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
