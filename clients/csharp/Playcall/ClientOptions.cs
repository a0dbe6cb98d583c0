#nullable enable

namespace Playcall
{
    using System;
    using System.Linq;
    using System.Security.Cryptography.X509Certificates;

    /// <summary>
    /// The settings of a <see cref="Client"/>. The token and the certificates are read for each new connection, so they
    /// can be rotated.
    /// </summary>
    public sealed class ClientOptions
    {
        private string? _token;

        /// <summary>How long an agent waits for a replica to take it before its step fails.</summary>
        public TimeSpan FailoverTimeout { get; set; } = TimeSpan.FromSeconds(20);

        /// <summary>How long a replica may stay silent, even to a probe, before its agents leave it.</summary>
        public TimeSpan HangTimeout { get; set; } = TimeSpan.FromSeconds(5);

        /// <summary>
        /// How long connecting keeps trying while no server answers. Each address is always tried once.
        /// </summary>
        public TimeSpan WaitForServer { get; set; }

        /// <summary>For a server with --token-file. Beyond loopback it needs a wss:// address.</summary>
        public string? Token
        {
            get => _token;
            set
            {
                var token = value?.Trim();
                _token = token == null || (token.Length > 0 && token.All(character => character is >= ' ' and <= '~'))
                    ? token
                    : throw PlaycallException.BadInput("a token is one line of printable ASCII");
            }
        }

        /// <summary>Send the token to ws:// addresses beyond loopback too, on a network that is trusted.</summary>
        public bool AllowPlaintextToken { get; set; }

        /// <summary>The authorities that may sign a wss:// server's certificate. By default, the system's.</summary>
        public X509Certificate2Collection? CertificateAuthorities { get; set; }

        /// <summary>With its private key, for a server with --tls-client-ca.</summary>
        public X509Certificate2? ClientCertificate { get; set; }

        /// <summary>The name in the server's certificate, if that is not the host in its address.</summary>
        public string? ServerName { get; set; }

        /// <summary>Throws if the token would leave this machine unencrypted, and that is not allowed.</summary>
        internal string? TokenFor(Uri address)
        {
            var token = Token;
            return token == null || address.Scheme == "wss" || address.IsLoopback || AllowPlaintextToken
                ? token
                : throw PlaycallException.BadInput(
                    $"the token would travel unencrypted to ws://{address.Authority}; "
                    + "use a wss:// address, or set AllowPlaintextToken");
        }
    }
}
