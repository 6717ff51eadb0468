//! What the result of a `tools/call` means.

use serde_json::Value;
use stepwell_engine::ToolOutcome;
use stepwell_net::secrets;

use crate::{http::quote, limits};

pub(super) fn outcome(result: Value) -> ToolOutcome {
    if result.get("resultType").is_some_and(|kind| kind != "complete") {
        return ToolOutcome::Unknown(
            "The MCP server did not finish the call, and wants more from its client. Use a tool that answers at once."
                .into(),
        );
    }
    let (structured, content) = (&result["structuredContent"], result["content"].as_array());
    if structured.is_null() && content.is_none() && result["isError"] != true {
        return ToolOutcome::Unknown("The MCP server was called, but its answer is not a tool's result.".into());
    }
    let written = content.map_or(Value::Null, |blocks| of_blocks(blocks));
    if result["isError"] == true {
        let cause = if written.is_null() { structured.clone() } else { written };
        return ToolOutcome::Refused(format!("The tool failed{}", quote(cause)));
    }
    let mut value = if structured.is_null() { written } else { unwrapped(structured, &written).clone() };
    if let Err(fault) = limits::check(&value) {
        return ToolOutcome::Unknown(format!("The MCP server was called, but its answer is {fault}."));
    }
    secrets::redact_result(&mut value);
    ToolOutcome::Returned(value)
}

/// The Python SDK sends what is no object as `{"result": ...}`, in which "nothing found" would count as a result.
/// Its text is then the value alone.
fn unwrapped<'a>(structured: &'a Value, written: &Value) -> &'a Value {
    let is_wrapper = structured.as_object().is_some_and(|fields| fields.len() == 1) && structured != written;
    structured.get("result").filter(|_| is_wrapper).unwrap_or(structured)
}

/// Several blocks of JSON are a list, and several of prose are one text. Pictures and sound are left out.
fn of_blocks(blocks: &[Value]) -> Value {
    let texts = blocks.iter().filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()));
    let texts: Vec<&str> = texts.filter(|text| !text.trim().is_empty()).collect();
    match texts.iter().map(|text| serde_json::from_str(text)).collect::<Result<Vec<Value>, _>>() {
        Ok(mut values) if values.len() <= 1 => values.pop().unwrap_or_default(),
        Ok(values) => values.into(),
        Err(_) => texts.join("\n").into(),
    }
}
