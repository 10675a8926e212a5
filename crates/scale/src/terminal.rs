//! What `cobasket scale` prints.

use crate::strategies::Contest;
use crate::tables::{UNMEASURED, accuracy, limits, oversubscription, predictions, scenario, times};
use crate::{Forecast, NoModel, Study};

/// The main results, for a terminal.
pub fn terminal_report(study: &Study, forecast: Result<&Forecast, &NoModel>) -> String {
    let mut text = times(study).as_text();
    text.extend(oversubscription(study).map(|line| format!("{UNMEASURED} {line}\n")));
    if let Some(contest) = Contest::of(study) {
        text += &format!("\n{}", contest.table().as_text());
        text.extend(contest.findings().into_iter().map(|line| line + "\n"));
    }
    let forecast = match forecast {
        Ok(forecast) => forecast,
        Err(reason) => return format!("{text}\n{reason}\n"),
    };
    text += &format!("\nModelled, not measured: {}\n", scenario(forecast));
    text += &predictions(forecast).as_text();
    text.extend(limits(forecast).map(|line| line + "\n"));
    text + &accuracy(forecast) + "\n"
}
