<?xml version="1.0" encoding="UTF-8"?>
<!-- An instance's copies, each beside its original as that is now. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="instance-layout.xsl"/>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="instance-tabs"/>
    <xsl:apply-templates select="copy"/>
    <xsl:choose>
      <xsl:when test="copy">
        <p class="muted small">
          <xsl:if test="instance/@more-copies">The instance holds more copies than are shown. </xsl:if>
          <xsl:text>The originals were read as this page loaded, which changed nothing in the instance. </xsl:text>
          <xsl:text>A pull that finds no change leaves no record, so a copy may have been checked later than it says.</xsl:text>
        </p>
      </xsl:when>
      <xsl:otherwise>
        <xsl:call-template name="empty">
          <xsl:with-param name="icon" select="'file'"/>
          <xsl:with-param name="title" select="'No copies'"/>
          <xsl:with-param name="text" select="'This instance holds no document that belongs to a collection.'"/>
        </xsl:call-template>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="copy">
    <section class="card">
      <header class="card-header">
        <h2>
          <xsl:value-of select="@label"/>
          <xsl:if test="@process != ../instance/@label"> in <xsl:value-of select="@process"/></xsl:if>
        </h2>
        <div class="cluster">
          <xsl:if test="unpushed/change"><span class="badge warning">Changes not pushed</span></xsl:if>
          <xsl:apply-templates select="original" mode="badge"/>
        </div>
      </header>
      <div class="copy-columns">
        <xsl:apply-templates select="." mode="facts"/>
        <div class="stack"><xsl:apply-templates select="original | unpushed[change]"/></div>
      </div>
    </section>
  </xsl:template>

  <xsl:template match="copy" mode="facts">
    <dl class="facts">
      <dt>Collection</dt>
      <dd>
        <xsl:value-of select="@collection"/>
        <xsl:if test="@source"><span class="muted"> in <xsl:value-of select="@source"/></span></xsl:if>
      </dd>
      <dt>Key</dt>
      <dd><xsl:call-template name="value"><xsl:with-param name="of" select="@key"/></xsl:call-template></dd>
      <dt>Policies</dt>
      <dd>
        <xsl:choose>
          <xsl:when test="@direct">Direct access</xsl:when>
          <xsl:otherwise><code><xsl:value-of select="@refresh"/></code>, <code><xsl:value-of select="@push"/></code></xsl:otherwise>
        </xsl:choose>
      </dd>
      <dt>On conflict</dt>
      <dd><code><xsl:value-of select="@on-conflict"/></code></dd>
      <dt>Last pull with a change</dt>
      <dd><xsl:call-template name="transfer"><xsl:with-param name="at" select="@pulled"/></xsl:call-template></dd>
      <dt>Last push</dt>
      <dd><xsl:call-template name="transfer"><xsl:with-param name="at" select="@pushed"/></xsl:call-template></dd>
    </dl>
  </xsl:template>

  <!-- Not "never": an instance from before format 3 has its earlier pulls and pushes in its history alone. -->
  <xsl:template name="transfer">
    <xsl:param name="at"/>
    <xsl:apply-templates select="$at" mode="exact"/>
    <xsl:if test="not($at)"><em class="muted">none recorded</em></xsl:if>
  </xsl:template>

  <xsl:template match="original" mode="badge">
    <xsl:choose>
      <xsl:when test="@state = 'same'"><span class="badge success">Same as original</span></xsl:when>
      <xsl:when test="@state = 'differs'"><span class="badge warning">Differs from original</span></xsl:when>
      <xsl:when test="@state = 'gone'"><span class="badge danger">Original is gone</span></xsl:when>
      <xsl:when test="@state = 'unreadable'"><span class="badge danger">Not compared</span></xsl:when>
      <xsl:otherwise><span class="badge neutral">No original yet</span></xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="original">
    <div class="original">
      <h3>Compared with the original</h3>
      <xsl:choose>
        <xsl:when test="@state = 'same'"><p class="muted">Every field is the same.</p></xsl:when>
        <xsl:when test="@state = 'gone'"><p class="muted">The collection no longer has a row with this key.</p></xsl:when>
        <xsl:when test="@state = 'not-created'"><p class="muted">There is none until the copy is first pushed.</p></xsl:when>
        <xsl:when test="@state = 'unreadable'">
          <p class="muted">It could not be read. <xsl:apply-templates select="@cause"/></p>
        </xsl:when>
      </xsl:choose>
      <xsl:call-template name="differences">
        <xsl:with-param name="before" select="'In the copy'"/>
        <xsl:with-param name="after" select="'In the original now'"/>
      </xsl:call-template>
    </div>
  </xsl:template>

  <xsl:template match="unpushed">
    <div class="unpushed">
      <h3>Changed here and not pushed</h3>
      <xsl:call-template name="differences"><xsl:with-param name="after" select="'In the copy'"/></xsl:call-template>
    </div>
  </xsl:template>
</xsl:stylesheet>
