//! An evaluation for a person.

use cobasket_common::{counted, grouped};
use cobasket_output::{lay_out, percent};

use super::{Evaluation, Part};

impl Evaluation {
    /// Its fields as JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("it is plain data")
    }

    /// The figures and what they mean, for a terminal of this `width`.
    pub fn text(&self, width: Option<u16>) -> String {
        let Evaluation { hit_rate, best_sellers_hit_rate: plain, margin, .. } = *self;
        let header = ["Suggestions".to_owned(), format!("Hidden item in the top {}", self.limit)];
        let rows = [("Rules, filled with best sellers", hit_rate), ("Best sellers alone", plain)];
        let table = lay_out(
            header,
            1,
            rows.map(|(name, rate)| vec![name.to_owned(), percent(rate)]).into(),
            width,
        );
        let lead = format!("{:+.1} ± {:.1} points", 100.0 * (hit_rate - plain), 100.0 * margin);
        let verdict = match hit_rate - plain {
            lead_share if lead_share < -margin => format!(
                "The rules are worse than the best sellers ({lead}). They can offer only items that some rule has."
            ),
            lead_share if lead_share <= margin => {
                format!("The rules are not clearly better than the best sellers ({lead}).")
            }
            _ if plain == 0.0 => format!("The rules are better than the best sellers ({lead})."),
            _ => format!(
                "The rules are right {:.1} times as often as the best sellers ({lead}).",
                hit_rate / plain
            ),
        };
        format!(
            "{table}\n{verdict}\n\nTested on   {}\nRules from  {} other baskets\nScored by   {}\nPicked on   {}, as the best of {} settings\n",
            self.test.words(),
            grouped(self.test.mined_on),
            self.settings[0].0,
            self.validation.words(),
            self.settings.len(),
        )
    }
}

impl Part {
    fn words(&self) -> String {
        let baskets = counted(self.baskets as u64, "basket");
        self.period.as_ref().map_or_else(
            || format!("{baskets} drawn at random"),
            |days| format!("{baskets} of {days}"),
        )
    }
}
