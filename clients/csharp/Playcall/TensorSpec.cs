#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>One named array of one agent. The protocol calls it a Space, which Unity has taken.</summary>
    public sealed class TensorSpec
    {
        private readonly string _countName = "";

        internal TensorSpec(ReadOnlySpan<byte> message, int offset)
        {
            Offset = offset;
            var shape = new List<uint>();
            List<double> low = new(), high = new();
            for (var reader = new ProtoReader(message); reader.Next();)
            {
                switch (reader.Field)
                {
                    case SpaceField.Name: Name = reader.String; break;
                    case SpaceField.Dtype: DataType = (DataType)reader.Varint; break;
                    case SpaceField.Shape: reader.AddTo(shape); break;
                    case SpaceField.Low: reader.AddTo(low); break;
                    case SpaceField.High: reader.AddTo(high); break;
                    case SpaceField.Discrete: Discrete = reader.Varint > 0; break;
                    case SpaceField.Count: _countName = reader.String; break;
                }
            }
            (Shape, Low, High) = (shape.ConvertAll(length => (int)length), low, high);
            Length = Shape.Aggregate(1, (product, length) => product * length);
        }

        /// <summary>The dotted name in a dictionary space, and otherwise empty.</summary>
        public string Name { get; } = "";

        public DataType DataType { get; }

        /// <summary>A single choice has no shape.</summary>
        public IReadOnlyList<int> Shape { get; }

        /// <summary>The number of elements.</summary>
        public int Length { get; }

        /// <summary>Inclusive bounds: none, one for all elements, or one for each.</summary>
        public IReadOnlyList<double> Low { get; }

        /// <inheritdoc cref="Low"/>
        public IReadOnlyList<double> High { get; }

        /// <summary>Whether the elements are choices rather than quantities.</summary>
        public bool Discrete { get; }

        /// <summary>
        /// For a list, whose first axis has room for its rows: the observation in which the client gives their number.
        /// </summary>
        public TensorSpec? Count { get; private set; }

        /// <summary>Where it starts in a row, which holds all of the observations, say, end to end.</summary>
        internal int Offset { get; }

        internal int Bytes => Length * Tensor.SizeOf(DataType);

        internal static string Quote(IEnumerable<string> names) =>
            $"[{string.Join(", ", names.Select(name => $"\"{name}\""))}]";

        internal static TensorSpec? Find(IReadOnlyList<TensorSpec> spaces, string name)
        {
            for (var i = 0; i < spaces.Count; i++)
            {
                if (spaces[i].Name == name)
                {
                    return spaces[i];
                }
            }
            return null;
        }

        internal void FindCount(IReadOnlyList<TensorSpec> observations) =>
            Count = _countName.Length == 0 ? null : Find(observations, _countName);

        internal Tensor In(ReadOnlySpan<byte> row) => new(DataType, row.Slice(Offset, Bytes));

        internal (double Low, double High) Bounds(int element) => (
            Low.Count == 0 ? double.NegativeInfinity : Low[element % Low.Count],
            High.Count == 0 ? double.PositiveInfinity : High[element % High.Count]);

        /// <summary>Its name in an error, such as: observation "screen".</summary>
        internal string Label(string role) => Name.Length == 0 ? role : $"{role} \"{Name}\"";
    }
}
