#nullable enable

namespace Playcall.Transport
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Net;
    using System.Net.Sockets;
    using System.Net.WebSockets;
    using System.Threading;
    using System.Threading.Tasks;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>A request that awaits its reply. Exactly one of the three outcomes is called.</summary>
    internal interface ICall
    {
        /// <summary>The field of PlayRequest that holds it.</summary>
        int Field { get; }

        void Write(ProtoWriter writer);

        void Answered(ReadOnlySpan<byte> response);

        void Refused(CallError error);

        /// <summary>The connection ended first.</summary>
        void Lost();
    }

    /// <summary>
    /// One Play stream. Callers hold the pool's lock, and the socket is used only on the thread pool.
    /// </summary>
    internal sealed class Connection : IDisposable
    {
        // A first TLS handshake loads libraries, which a short hang timeout would not allow for.
        private const double DialSeconds = 5;
        private const int ReceiveBytes = 16 * 1024;
        private const WebSocketCloseStatus TokenRefused = (WebSocketCloseStatus)4401;
        private const string ShuttingDown = "it is shutting down";

        private readonly ReplicaPool _pool;
        private readonly string _name;
        private readonly bool _secure;
        private readonly Heartbeat _heartbeat = new();
        private readonly Dictionary<ulong, ICall> _unanswered = new();
        private readonly Queue<ByteBuffer> _unsent = new();
        private readonly Stack<ByteBuffer> _spareBuffers = new();
        private readonly SemaphoreSlim _sendable = new(0);
        private readonly TaskCompletionSource<bool> _ended = new(TaskCreationOptions.RunContinuationsAsynchronously);
        private ulong _lastId;

        public Connection(ReplicaPool pool, Uri address, IPAddress record)
        {
            _pool = pool;
            var resolved = address.HostNameType == UriHostNameType.Dns ? $" ({record})" : "";
            _name = $"{address.Scheme}://{address.Authority}{resolved}";
            _secure = address.Scheme == "wss";
            // The reply to this first probe shows that the other end is a Playcall server.
            SendClose(default);
            _ = Task.Run(() => RunAsync(address, record));
        }

        public bool Ended => _ended.Task.IsCompleted;

        /// <summary>Why it has ended or is draining, or null.</summary>
        public PlaycallException? Failure { get; private set; }

        public bool Answered { get; private set; }

        public bool Draining { get; private set; }

        public bool Usable => Answered && !Draining && !Ended;

        /// <summary>The agents that are here or on their way here.</summary>
        public int Agents { get; set; }

        /// <summary>Zero until the first games have been opened.</summary>
        public int MaxMessageBytes { get; set; }

        /// <summary>How many calls of this field of PlayRequest are unanswered.</summary>
        public int InFlight(int field)
        {
            var count = 0;
            foreach (var call in _unanswered.Values)
            {
                count += call.Field == field ? 1 : 0;
            }
            return count;
        }

        public void Send(ICall call)
        {
            var writer = NewMessage();
            _unanswered.Add(++_lastId, call);
            writer.Varint(PlayRequestField.Id, _lastId);
            var start = writer.Begin(call.Field);
            call.Write(writer);
            writer.End(start);
            Enqueue(writer.Buffer);
        }

        /// <summary>
        /// Closes a game with no episode end, and ignores the reply. With no handle, this is a probe.
        /// </summary>
        public void SendClose(ReadOnlySpan<byte> handle)
        {
            var writer = NewMessage();
            var start = writer.Begin(PlayRequestField.Close);
            if (!handle.IsEmpty)
            {
                writer.Bytes(CloseRequestField.Handles, handle);
            }
            writer.End(start);
            Enqueue(writer.Buffer);
        }

        public void Tick(double seconds)
        {
            var hangTimeout = _pool.Options.HangTimeout.TotalSeconds;
            if (_heartbeat.Tick(seconds, _unanswered.Count > 0, hangTimeout))
            {
                SendClose(default);
            }
            var limit = Answered ? hangTimeout : Math.Max(hangTimeout, DialSeconds);
            if (_heartbeat.SilentSeconds > limit)
            {
                // A plain server takes a TLS greeting for the start of a request, and waits for the rest.
                var advice = _secure && !Answered ? $"; {Dialer.PlainServerAdvice}" : "";
                End(Reason.Unavailable, FormattableString.Invariant($"it was silent for {limit} s{advice}"));
            }
            else if (Draining && Agents == 0 && _unanswered.Count == 0)
            {
                End(Reason.Unavailable, ShuttingDown);
            }
        }

        public void Dispose() => End(Reason.Unavailable, "the client has been disposed");

        private void End(Reason reason, string message, Exception? cause = null)
        {
            if (Ended)
            {
                return;
            }
            Failure = new PlaycallException(reason, $"{_name}: {message}", cause);
            foreach (var call in _unanswered.Values)
            {
                call.Lost();
            }
            _unanswered.Clear();
            _ended.SetResult(true);
            _sendable.Release();
        }

        private ProtoWriter NewMessage()
        {
            var buffer = _spareBuffers.TryPop(out var spare) ? spare : new ByteBuffer();
            buffer.Length = 0;
            return new ProtoWriter(buffer);
        }

        private void Enqueue(ByteBuffer message)
        {
            _unsent.Enqueue(message);
            _sendable.Release();
        }

        private Task RunAsync(Uri address, IPAddress record) => EndAfterAsync(async () =>
        {
            using var socket = new Socket(record.AddressFamily, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
            // Disposing of the socket is what interrupts a dial, a read or a write.
            await Task.WhenAny(_ended.Task, EndAfterAsync(async () =>
            {
                await socket.ConnectAsync(record, address.Port).ConfigureAwait(false);
                using var stream = new NetworkStream(socket);
                using var webSocket = await Dialer.OpenAsync(stream, address, _pool.Options).ConfigureAwait(false);
                _ = EndAfterAsync(() => SendAllAsync(webSocket));
                await ReceiveAllAsync(webSocket).ConfigureAwait(false);
            })).ConfigureAwait(false);
        });

        /// <summary>Any failure ends the connection: on a background thread there is no caller to throw to.</summary>
        private async Task EndAfterAsync(Func<Task> work)
        {
            try
            {
                await work().ConfigureAwait(false);
            }
            catch (Exception error)
            {
                lock (_pool.Gate)
                {
                    End((error as PlaycallException)?.Reason ?? Reason.Unavailable, error.Message, error);
                    _pool.Changed();
                }
            }
        }

        private async Task SendAllAsync(WebSocket webSocket)
        {
            while (true)
            {
                await _sendable.WaitAsync().ConfigureAwait(false);
                ByteBuffer message;
                lock (_pool.Gate)
                {
                    if (Ended)
                    {
                        return;
                    }
                    message = _unsent.Dequeue();
                }
                await webSocket.SendAsync(message.Memory, WebSocketMessageType.Binary, true, default)
                    .ConfigureAwait(false);
                lock (_pool.Gate)
                {
                    _spareBuffers.Push(message);
                }
            }
        }

        private async Task ReceiveAllAsync(WebSocket webSocket)
        {
            var message = new ByteBuffer();
            while (true)
            {
                var part = await webSocket.ReceiveAsync(message.Reserve(ReceiveBytes), default).ConfigureAwait(false);
                if (part.MessageType == WebSocketMessageType.Close)
                {
                    var cause = $"it closed with code {webSocket.CloseStatus:D} {webSocket.CloseStatusDescription}";
                    throw webSocket.CloseStatus == TokenRefused
                        ? new PlaycallException(Reason.Unauthenticated, cause)
                        : new IOException(cause);
                }
                message.Length += part.Count;
                lock (_pool.Gate)
                {
                    _heartbeat.Heard();
                    if (part.EndOfMessage)
                    {
                        Dispatch(message.Span);
                        message.Length = 0;
                        _pool.Changed();
                    }
                }
            }
        }

        private void Dispatch(ReadOnlySpan<byte> response)
        {
            var id = ProtoReader.Find(response, PlayResponseField.Id).Varint;
            var result = default(ProtoReader);
            for (var reader = new ProtoReader(response); reader.Next();)
            {
                result = reader.Field is > PlayResponseField.Id and <= PlayResponseField.GetPolicy ? reader : result;
            }
            var error = result.Field == PlayResponseField.Error ? new CallError(result.Bytes) : null;
            Answered = true;
            if (result.Field == PlayResponseField.Draining || error?.Exception.Reason == Reason.Draining)
            {
                Draining = true;
                Failure ??= new PlaycallException(Reason.Unavailable, $"{_name}: {ShuttingDown}");
            }
            if (!_unanswered.TryGetValue(id, out var call))
            {
                return;
            }
            if (error != null)
            {
                call.Refused(error);
            }
            else
            {
                call.Answered(result.Bytes);
            }
            // Removed last, so that a call whose reply is malformed is lost with the connection.
            _unanswered.Remove(id);
        }
    }
}
