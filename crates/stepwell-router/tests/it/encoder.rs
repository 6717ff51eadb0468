use crate::ENCODER;

fn assert_close(a: &[f32], b: &[f32]) {
    assert_eq!(a.len(), b.len());
    assert!(a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4), "{a:?} is not {b:?}");
}

#[test]
fn a_vector_matches_the_model_as_onnx_runtime_runs_it() {
    let vectors = ENCODER.embed(&["My lamp came cracked."]).unwrap();
    assert_eq!(vectors[0].len(), 384);
    assert_close(&vectors[0][..6], &[-0.00918, -0.02244, 0.11334, -0.04557, 0.0027, -0.05871]);
}

#[test]
fn a_batch_gives_each_text_the_vector_it_gets_alone() {
    let texts = ["where is the parcel that I ordered", "red chair", "", "blue table", "stop"];
    for (text, batched) in texts.iter().zip(ENCODER.embed(&texts).unwrap()) {
        assert_close(&batched, &ENCODER.embed(&[text]).unwrap()[0]);
    }
    assert!(ENCODER.embed(&[]).unwrap().is_empty());
}

#[test]
fn only_the_start_of_a_long_text_is_read() {
    let vectors = ENCODER.embed(&[&"it broke ".repeat(150), &"it broke ".repeat(500_000)]).unwrap();
    assert_close(&vectors[0], &vectors[1]);
}
