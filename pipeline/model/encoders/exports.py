"""Makes a ready-made ONNX export take `input_ids` alone, and finds the output that holds its vectors."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnx import numpy_helper

from pipeline.model.encoders.description import Dense, Description
from pipeline.model.encoders.nodes import INPUT, Nodes, integers, token_input
from pipeline.model.encoders.refusals import Refused
from pipeline.model.encoders.runtime import open_session

LARGEST_GRAPH = 2_000_000_000  # protobuf's limit, less room for our own nodes
OLDEST_OPSET = 11
TOKEN_OUTPUTS = ("last_hidden_state", "token_embeddings")
FINISHED_OUTPUT = "sentence_embedding"  # sentence-transformers' name for the result of all its steps
# Scores, and a layer that BERT trained for another task.
NO_VECTORS = ("logits", "start_logits", "end_logits", "pooler_output")


def adapt_export(description: Description) -> tuple[Nodes, str, bool]:
    """The graph, the name of its vectors in float32, and whether they are pooled already."""
    node = Nodes(_load(description))
    if node.opset < OLDEST_OPSET:
        raise Refused(f"its model.onnx has opset {node.opset}, and the oldest that is supported is {OLDEST_OPSET}")
    _derive_inputs(node, description)
    session = open_session(node.model.SerializeToString())
    results = session.run(None, {INPUT: np.zeros((1, 3), np.int64)})
    shapes = {output.name: np.shape(result) for output, result in zip(session.get_outputs(), results, strict=True)}
    output = _vector_output(shapes, description)
    del node.model.graph.output[:]
    return node, node.as_float(output), len(shapes[output]) == 2


def _load(description: Description) -> onnx.ModelProto:
    if sum(path.stat().st_size for path in (description.model, *description.external_data.values())) > LARGEST_GRAPH:
        raise Refused("it is larger than 2 GB, the most that one ONNX graph can hold")
    model = onnx.load(description.model, load_external_data=False)
    with TemporaryDirectory() as folder:  # onnx follows no links, and the hub's cache is made of them
        for location, path in description.external_data.items():
            Path(folder, location).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(folder, location))
        onnx.load_external_data_for_model(model, folder)
    return model


def _derive_inputs(node: Nodes, description: Description) -> None:
    graph = node.model.graph
    constants = {each.name for each in graph.initializer}
    inputs = {each.name: each.type.tensor_type for each in graph.input if each.name not in constants}
    if INPUT not in inputs:
        raise Refused(f"its model.onnx takes {', '.join(inputs)}, and no {INPUT}")
    sizes = [each.dim_value for each in inputs[INPUT].shape.dim] or [0, 0]
    if sizes not in ([0, 0], [1, 0]):
        raise Refused("its model.onnx takes input of one fixed size; export it with dynamic axes")
    types = {name: each.elem_type for name, each in inputs.items()}
    exported = list(graph.node)
    del graph.node[:]  # ours go first, since a graph's nodes must be in order of use
    for name, kind in types.items():
        if name != INPUT:
            node("Cast", _derived_input(node, name, description), to=kind, output=name)
    if types[INPUT] != onnx.TensorProto.INT64:
        narrowed = node("Cast", INPUT, to=types[INPUT])
        for each in exported:
            each.input[:] = [narrowed if name == INPUT else name for name in each.input]
    graph.node.extend(exported)
    # Dynamic quantization has one scale for a whole batch, which would make a vector depend on its neighbours.
    singly = sizes[0] == 1 or any(each.op_type.startswith("DynamicQuantize") for each in exported)
    del graph.input[:]
    graph.input.append(token_input(1 if singly else "batch"))
    node.model.ir_version = max(node.model.ir_version, 4)  # before that, constants had to be listed as inputs


def _derived_input(node: Nodes, name: str, description: Description) -> str:
    def filled(value: int) -> str:
        return node("ConstantOfShape", node("Shape", INPUT), value=numpy_helper.from_array(integers(value)))

    if name == "attention_mask":
        return filled(1)
    if name == "token_type_ids":
        return filled(0)
    if name != "position_ids":
        raise Refused(f"its model.onnx takes an input that is not supported, {name}")
    if "model_type" not in description.shape:
        raise Refused("its model.onnx takes position_ids, and it has no config.json to say where they start")
    return node("Add", node("CumSum", filled(1), np.int64(1)), np.int64(description.first_position - 1))


def _vector_output(shapes: dict[str, tuple[int, ...]], description: Description) -> str:
    usable = {name: shape for name, shape in shapes.items() if name not in NO_VECTORS and shape[-1:] > (1,)}
    tokens, pooled = ([name for name, shape in usable.items() if len(shape) == rank] for rank in (3, 2))
    tokens = [name for name in tokens if name in TOKEN_OUTPUTS] or tokens
    if FINISHED_OUTPUT in pooled:
        pooled = [FINISHED_OUTPUT]
    elif any(isinstance(step, Dense) for step in description.steps):
        pooled = []  # nothing says whether they have been through the Dense steps
    # Beside token vectors, a pooled output of another name may be BERT's pooler, which older exports left unnamed.
    candidates = pooled if pooled == [FINISHED_OUTPUT] and not description.pooling else tokens or pooled
    if len(candidates) != 1:
        raise Refused(
            f"its model.onnx gives {', '.join(shapes)}, and it is not clear that any is a text's vector (a "
            f"cross-encoder has none). It needs an output named {TOKEN_OUTPUTS[0]} or {FINISHED_OUTPUT}"
        )
    return candidates[0]
