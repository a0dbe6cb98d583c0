#nullable enable

namespace Playcall
{
    using System;
    using System.IO;
    using System.Linq;
    using System.Runtime.Serialization.Json;
    using System.Text;
    using System.Xml;
    using System.Xml.Linq;
    using Playcall.Wire;

    /// <summary>
    /// A saved game. Any Playcall client resumes it, wherever the same policy file runs.
    /// <code>
    /// byte[] saved = (await group.SnapshotAsync(key)).ToBytes();
    /// group.Submit(newKey, observation, snapshot: Snapshot.FromBytes(saved));
    /// </code>
    /// </summary>
    /// <remarks>
    /// The base library's JSON reader and writer present a document as XML, with each value's type beside it.
    /// </remarks>
    public sealed class Snapshot
    {
        private const string Format = "playcall.snapshot";

        internal Snapshot(string policy, bool? sample, params GameSnapshot[] games)
        {
            (Policy, Sample, Games) = (policy, sample, games);
        }

        /// <summary>The name that the session was opened with.</summary>
        public string Policy { get; }

        /// <summary>Whether it samples. Null if each episode is played as its version was scored.</summary>
        public bool? Sample { get; }

        internal GameSnapshot[] Games { get; }

        public static Snapshot FromBytes(byte[] bytes)
        {
            try
            {
                // An editor may have added a byte order mark, which only a text reader understands.
                using var text = new StreamReader(new MemoryStream(bytes));
                // The JSON reader accepts a document that is cut short, so a second value shows where this one ended.
                var json = Encoding.UTF8.GetBytes($"[{text.ReadToEnd()},0]");
                using var reader = JsonReaderWriterFactory.CreateJsonReader(json, XmlDictionaryReaderQuotas.Max);
                var values = XElement.Load(reader).Elements().ToArray();
                return values.Length == 2 ? FromJson(values[0]) : throw new FormatException("it is not one JSON value");
            }
            catch (Exception error) when (error is XmlException or FormatException or OverflowException)
            {
                throw PlaycallException.BadInput($"the snapshot is damaged: {error.Message}");
            }
        }

        public byte[] ToBytes()
        {
            var root = Json(
                "root",
                "object",
                Json("format", "string", Format),
                Json("format_version", "number", 2),
                Json("policy", "string", Policy),
                Json("sample", Sample == null ? "null" : "boolean", Sample),
                Json("games", "array", Games.Select(GameToJson)));
            using var stream = new MemoryStream();
            using (var writer = JsonReaderWriterFactory.CreateJsonWriter(stream, Encoding.UTF8, ownsStream: false))
            {
                root.WriteTo(writer);
            }
            stream.WriteByte((byte)'\n');
            return stream.ToArray();
        }

        private static Snapshot FromJson(XElement root)
        {
            if (root.Element("format")?.Value != Format)
            {
                throw PlaycallException.BadInput("the snapshot is damaged, or is not a Playcall snapshot");
            }
            var version = root.Element("format_version")?.Value;
            if (version is not ("1" or "2"))
            {
                throw PlaycallException.BadInput(
                    $"the snapshot has format version {version}, but this Playcall reads 1 and 2");
            }
            var games = root.Element("games")?.Elements("item").Select(GameFromJson).ToArray();
            var asScored = version == "2" && root.Element("sample")?.Attribute("type")?.Value == "null";
            return root.Element("policy") is { } policy && root.Element("sample") is { } sample && games?.Length > 0
                ? new Snapshot(policy.Value, asScored ? null : (bool)sample, games)
                : throw new FormatException("it needs a policy, a sampling flag and at least one game");
        }

        private static GameSnapshot GameFromJson(XElement json)
        {
            if (json.Attribute("type")?.Value != "object")
            {
                throw new FormatException("a game is not a JSON object");
            }
            var game = new GameSnapshot();
            foreach (var field in json.Elements())
            {
                switch (field.Name.LocalName)
                {
                    case "version": game.Version = (uint)field; break;
                    case "seed": game.Seed = (ulong)field; break;
                    case "step_number": game.StepNumber = (ulong)field; break;
                    case "episode_return": game.EpisodeReturn = (double)field; break;
                    case "state": game.State.Assign(Convert.FromBase64String(field.Value)); break;
                    default: throw new FormatException($"a game has no field \"{field.Name.LocalName}\"");
                }
            }
            return game;
        }

        /// <summary>In protobuf's JSON, a 64-bit integer is a string and a field at its default is left out.</summary>
        private static XElement GameToJson(GameSnapshot game) => Json(
            "item",
            "object",
            game.Version == 0 ? null : Json("version", "number", game.Version),
            game.Seed == 0 ? null : Json("seed", "string", game.Seed),
            game.StepNumber == 0 ? null : Json("step_number", "string", game.StepNumber),
            game.EpisodeReturn == 0 ? null : Json("episode_return", "number", game.EpisodeReturn),
            game.State.Length == 0 ? null : Json("state", "string", Convert.ToBase64String(game.State.Span)));

        private static XElement Json(string name, string type, params object?[] content) =>
            new(name, new XAttribute("type", type), content);
    }
}
